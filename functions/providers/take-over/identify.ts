import { uniq } from 'es-toolkit/array';
import { CdkplaneError, nameOf } from '../../core/errors';
import type { Layer } from '../../protocol/operation';
import { sdkProviderFor } from '../aws';
import { isGone } from '../cloud-control/missing';
import { readBack, typeOf } from '../cloud-control/model';
import type { Existing, Identity, ProviderContext, SdkProvider } from '../contract';
import { cloudControlCandidates } from './cloud-control-ids';
import { notFoundUnder, sdkIdOf } from './physical-ids';

// A wrong id would make a later delete find nothing and report success. So each is confirmed while CloudFormation
// still has the resource. A result with `gone` says that AWS has nothing under any id that was tried.

async function onSdk(
  provider: SdkProvider,
  deployed: Existing,
  givenId: string | undefined,
  context: ProviderContext,
): Promise<Identity> {
  const physicalId = givenId ?? (await sdkIdOf(deployed, context));
  if (physicalId === undefined) return { physicalId: deployed.physicalId, gone: true };
  const existing = { ...deployed, physicalId };
  if ((await provider.exists?.(existing, context)) === false) return { physicalId, gone: true };
  return { physicalId, attributes: await provider.readAttributes?.(existing, context) };
}

/** Cloud Control's handlers refuse an id of the wrong form, where they do not just fail to find it. */
const MALFORMED = /^(Validation|InvalidRequest|GeneralService)Exception$/;

async function onCloudControl(
  provider: SdkProvider | undefined,
  deployed: Existing,
  givenId: string | undefined,
  context: ProviderContext,
): Promise<Identity> {
  const type = await typeOf(context);
  const candidatesOf = async (): Promise<string[]> => {
    const physicalId = provider && (await sdkIdOf(deployed, context));
    const known = physicalId && (provider.toCloudControlId?.({ ...deployed, physicalId }) ?? physicalId);
    return uniq([...(known ? [known] : []), ...cloudControlCandidates(type.facts, deployed)]);
  };
  const candidates = givenId ? [givenId] : await candidatesOf();
  const refusals: unknown[] = [];
  for (const candidate of candidates) {
    try {
      if (!(await isGone(context, candidate))) return await readBack(context, type, candidate);
    } catch (error) {
      if (!MALFORMED.test(nameOf(error))) throw error;
      refusals.push(error);
    }
  }
  if (givenId && refusals.length > 0) throw refusals[0];
  return { physicalId: candidates[0] ?? deployed.physicalId, gone: true };
}

/** The identity on this layer of a resource that CloudFormation made. `deployed` has CloudFormation's physical id. */
export async function identify(
  layer: Layer,
  deployed: Existing,
  givenId: string | undefined,
  context: ProviderContext,
): Promise<Identity> {
  const provider = await sdkProviderFor(context.resourceType);
  const identity = await (provider && layer === 'sdk'
    ? onSdk(provider, deployed, givenId, context)
    : onCloudControl(provider, deployed, givenId, context));
  if (!identity.gone || givenId !== undefined) return identity;
  throw new CdkplaneError(
    'IMPORT_FAILED',
    notFoundUnder(identity.physicalId, `${context.stackName}:${context.logicalId}`),
  );
}
