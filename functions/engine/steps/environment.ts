import { stringsOf } from '../../core/json';
import type { ResourceAddress } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import type { Diagnostic } from '../model/diagnostics';
import type { Run } from '../model/run';

/** "Not found" means "already deleted" only in the account and region where the resource was made. */
export function checkEnvironment(
  run: Run,
  { logicalId }: ResourceAddress,
  record: ResourceRecord,
): Diagnostic | undefined {
  const provider = run.types.get(record.resourceType).provider;
  // A setting on another resource, or a type that we know nothing of, may rightly have an ARN from elsewhere.
  const hasOwnArn = record.provisionedBy === 'cloudformation' || (provider && !provider.attachedBy);
  if (!hasOwnArn) return undefined;
  const { account, region } = run.spec.environment;
  const foreign = [...stringsOf([record.physicalId, record.attributes?.Arn])].find((text) => {
    const [, itsRegion, itsAccount] = /^arn:[^:]*:[^:]*:([^:]*):(\d*):/.exec(text) ?? [];
    return (itsRegion || region) !== region || (itsAccount || account) !== account;
  });
  if (foreign === undefined) return undefined;
  return {
    code: 'WRONG_ENVIRONMENT',
    message:
      `${logicalId} is recorded as ${foreign}, but its stack is in ${account} in ${region}. ` +
      'Run it where the resource is.',
  };
}
