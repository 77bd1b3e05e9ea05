import type { Environment } from '../../../core/environment';
import { sameOnce } from '../../kit/spelling';

/** Both versions of API Gateway use this form, which has no account. */
export const gatewayArn = ({ partition, region }: Environment, path: string): string =>
  `arn:${partition}:apigateway:${region}::${path}`;

/** A log group's `Arn` attribute ends in `:*`, which a stage drops. */
export const isSameLogDestination = sameOnce((arn) => arn.replace(/:\*$/, ''));
