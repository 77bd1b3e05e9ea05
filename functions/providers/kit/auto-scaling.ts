import { unlessMissing } from '../../core/aws-errors';
import type { ProviderContext } from '../contract';

/**
 * Whether Application Auto Scaling sets this number, so that another value than the declared one is no drift. Asking
 * Cloud Control spares the bundle a client for this one call.
 */
export async function isAutoScaled(context: ProviderContext, resourceId: string, dimension: string): Promise<boolean> {
  const { CloudControlClient, GetResourceCommand } = await import('@aws-sdk/client-cloudcontrol');
  const command = new GetResourceCommand({
    TypeName: 'AWS::ApplicationAutoScaling::ScalableTarget',
    Identifier: `${resourceId}|${dimension}|${dimension.split(':')[0]}`,
  });
  return (await unlessMissing(context.client(CloudControlClient).send(command))) !== undefined;
}
