import { uniq } from 'es-toolkit/array';
import { type JsonObject, own } from '../../core/json';
import { identifierParts } from '../../resource-types/ref';
import type { TypeFacts } from '../../resource-types/schema/facts';
import type { Existing } from '../contract';
import { text } from '../kit/values';

/** The parts of an identifier that a template may leave to be worked out from another property. */
const IMPLIED: Record<string, (properties: JsonObject) => JsonObject> = {
  'AWS::ApplicationAutoScaling::ScalingPolicy': ({ ScalingTargetId }) => ({
    ScalableDimension: String(ScalingTargetId).split('|')[1] ?? null,
  }),
  'AWS::EC2::VPCGatewayAttachment': ({ VpnGatewayId }) => ({ AttachmentType: VpnGatewayId ? 'VGW' : 'IGW' }),
};

/**
 * What Cloud Control's identifier may be, the likeliest first. CloudFormation's id is the whole of it, or the one part
 * that the properties lack, or an ARN that ends in that part. Only a read can tell which.
 */
export function cloudControlCandidates(facts: TypeFacts, { physicalId, properties }: Existing): string[] {
  const { type, primaryIdentifier, refIdentifier = primaryIdentifier } = facts;
  const inRef = identifierParts({ primaryIdentifier: refIdentifier }, physicalId);
  const declared = { ...own(IMPLIED, type)?.(properties), ...properties };
  const assembled = (known: JsonObject, lacking: string): string[] => {
    const parts = primaryIdentifier.map((name) => text.safeParse(own(known, name)).data);
    return parts.filter((part) => part === undefined).length > 1
      ? []
      : [parts.map((part) => part ?? lacking).join('|')];
  };
  const isWhole = physicalId.split('|').length === primaryIdentifier.length;
  return uniq([
    ...assembled({ ...declared, ...inRef }, physicalId),
    ...(isWhole ? [physicalId] : []),
    ...assembled(declared, physicalId),
    ...(physicalId.startsWith('arn:') ? assembled(declared, physicalId.replace(/.*[:/]/, '')) : []),
  ]);
}
