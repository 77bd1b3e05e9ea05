import {
  type Architecture,
  CreateFunctionCommand,
  DeleteFunctionCommand,
  DeleteFunctionConcurrencyCommand,
  type FunctionCode,
  type FunctionConfiguration,
  GetFunctionCommand,
  LambdaClient,
  type PackageType,
  PutFunctionConcurrencyCommand,
  UpdateFunctionCodeCommand,
  UpdateFunctionConfigurationCommand,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import { same } from '../../../core/json';
import { type ProviderContext, ProvisioningError, UNREADABLE } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named, returned } from '../../kit/identity';
import { tagsToMap } from '../../kit/tags';
import { choice, integer, tagList, text } from '../../kit/values';
import { configuration, configurationRequest } from './function-configuration';
import { zipInlineCode } from './inline-code';
import { tagsAt } from './tags';

const properties = {
  ...configuration,
  Architectures: z.array(choice<Architecture>()).optional(),
  Code: z.object({ ImageUri: text, S3Bucket: text, S3Key: text, S3ObjectVersion: text, ZipFile: text }).partial(),
  FunctionName: text.optional(),
  PackageType: choice<PackageType>().optional(),
  ReservedConcurrentExecutions: integer.optional(),
  Tags: tagList.optional(),
};

type Properties = PropertiesOf<typeof properties>;

/** A function in a VPC fails with this code while its role's policy has not yet reached EC2. */
const ROLE_TOO_NEW = 'InsufficientRolePermissions';
const ROLE_SECONDS = 60;

const arnOfFunction = (environment: Environment, name: string): string =>
  arnOf(environment, 'lambda', `function:${name}`);

async function codeOf({ Code: { ZipFile, ...location }, Runtime }: Properties): Promise<FunctionCode> {
  return ZipFile === undefined ? location : { ...location, ZipFile: await zipInlineCode(ZipFile, Runtime) };
}

/** `GetFunction` has its own rate limit, whereas `GetFunctionConfiguration` shares a small one with all changes. */
async function describe(context: ProviderContext, FunctionName: string): Promise<FunctionConfiguration> {
  const reply = await context.client(LambdaClient).send(new GetFunctionCommand({ FunctionName }));
  return returned(reply.Configuration, 'Configuration');
}

function deleteFunction(context: ProviderContext, FunctionName: string): Promise<void> {
  const lambda = context.client(LambdaClient);
  return context.call('delete', () => unlessMissing(lambda.send(new DeleteFunctionCommand({ FunctionName }))));
}

function isActive({ State, StateReason, StateReasonCode, LastUpdateStatus }: FunctionConfiguration): boolean {
  if (State !== 'Failed') return State !== 'Pending' && LastUpdateStatus !== 'InProgress';
  throw new ProvisioningError(`The function did not become active: ${StateReason}`, { awsErrorCode: StateReasonCode });
}

/** A failed function never recovers, so the only way to retry is to delete it and create another. */
async function discardAndStartOver(context: ProviderContext, FunctionName: string): Promise<never> {
  await context.checkpoint();
  await deleteFunction(context, FunctionName);
  await context.until('discarded', async () => !(await unlessMissing(describe(context, FunctionName))));
  context.track(undefined);
  const message = 'The function did not become active: its role may not create network interfaces.';
  return context.startOver(new ProvisioningError(message, { awsErrorCode: ROLE_TOO_NEW }), ROLE_SECONDS);
}

function isUpdated(context: ProviderContext, live: FunctionConfiguration): boolean {
  if (live.LastUpdateStatus !== 'Failed') return live.LastUpdateStatus !== 'InProgress';
  const awsErrorCode = live.LastUpdateStatusReasonCode;
  const error = new ProvisioningError(`The function's update failed: ${live.LastUpdateStatusReason}`, { awsErrorCode });
  if (awsErrorCode === ROLE_TOO_NEW && context.recent.iam) context.startOver(error, ROLE_SECONDS);
  throw error;
}

/** Lambda applies one update at a time, and reports its failure only afterwards. */
async function applyUpdate(
  context: ProviderContext,
  name: string,
  step: string,
  send: () => Promise<FunctionConfiguration>,
): Promise<void> {
  let reply: FunctionConfiguration | undefined;
  await context.call(step, async () => {
    reply = await send();
  });
  await context.until(`${step} applied`, async () => isUpdated(context, reply ?? (await describe(context, name))));
}

function reserve(context: ProviderContext, FunctionName: string, count: number | undefined): Promise<void> {
  const lambda = context.client(LambdaClient);
  return context.call('concurrency', () =>
    count === undefined
      ? lambda.send(new DeleteFunctionConcurrencyCommand({ FunctionName }))
      : lambda.send(new PutFunctionConcurrencyCommand({ FunctionName, ReservedConcurrentExecutions: count })),
  );
}

export const lambdaFunction = defineProvider({
  type: 'AWS::Lambda::Function',
  client: LambdaClient,
  properties,
  usualSeconds: 10,
  writeOnly: ['Code.S3Bucket', 'Code.S3Key', 'Code.S3ObjectVersion', 'Code.ZipFile'],
  ordered: ['ImageConfig.Command', 'ImageConfig.EntryPoint', 'Layers'],
  describe: ({ physicalId: FunctionName }, { send }) => send(new GetFunctionCommand({ FunctionName })),
  toProperties: ({ Configuration = {}, Code, Concurrency, Tags, TagsError }) => ({
    ...inShapeOf(properties, { ...Configuration, ...Concurrency, Code }),
    // Lambda withholds these from a role that may not decrypt them, or list them.
    ...(Configuration.Environment?.Error && { Environment: UNREADABLE }),
    ImageConfig: Configuration.ImageConfigResponse?.Error ? UNREADABLE : Configuration.ImageConfigResponse?.ImageConfig,
    Tags: TagsError ? UNREADABLE : Tags,
  }),
  attributes: ({ physicalId: name }, { environment }) => ({
    Arn: arnOfFunction(environment, name),
    FunctionName: name,
  }),
  tags: ({ physicalId }, context) => tagsAt(arnOfFunction(context.environment, physicalId), context),

  async create(wanted, context) {
    const name = named(wanted.FunctionName, 'FunctionName');
    const { Architectures, PackageType, ReservedConcurrentExecutions, Role, Tags } = wanted;
    let reply: FunctionConfiguration | undefined;
    const identity = await context.createNamed(name, async () => {
      const request = { ...configurationRequest(name, {}, wanted), Role, Architectures, PackageType };
      const Code = await codeOf(wanted);
      reply = await context.send(new CreateFunctionCommand({ ...request, Code, Tags: Tags && tagsToMap(Tags) }));
    });
    context.reportIdentity(identity);
    const outcome = await context.until('active', async () => {
      const live = reply ?? (await describe(context, name));
      return live.State === 'Failed' && live.StateReasonCode === ROLE_TOO_NEW ? ROLE_TOO_NEW : isActive(live);
    });
    if (outcome === ROLE_TOO_NEW) await discardAndStartOver(context, name);
    if (ReservedConcurrentExecutions !== undefined) await reserve(context, name, ReservedConcurrentExecutions);
    return identity;
  },

  async update({ physicalId: name, properties: before }, after, context) {
    if (!same(configurationRequest(name, {}, before), configurationRequest(name, {}, after))) {
      await applyUpdate(context, name, 'configuration', () =>
        context.send(new UpdateFunctionConfigurationCommand(configurationRequest(name, before, after))),
      );
    }
    // The runtime decides the name of the file that holds inline code.
    const repacked = after.Code.ZipFile !== undefined && changed(before, after, 'Runtime');
    if (repacked || changed(before, after, 'Code', 'Architectures')) {
      const Architectures = orReset<Architecture[]>(before.Architectures, after.Architectures, ['x86_64']);
      await applyUpdate(context, name, 'code', async () =>
        context.send(new UpdateFunctionCodeCommand({ FunctionName: name, ...(await codeOf(after)), Architectures })),
      );
    }
    if (changed(before, after, 'ReservedConcurrentExecutions')) {
      await reserve(context, name, after.ReservedConcurrentExecutions);
    }
  },

  /** Functions share their network interfaces, so it is the subnet and the security group that wait for those. */
  delete: ({ physicalId }, context) => deleteFunction(context, physicalId),

  async readAttributes({ physicalId }, context) {
    const { ApplyOn = 'None', OptimizationStatus = 'Off' } = (await describe(context, physicalId)).SnapStart ?? {};
    return {
      Arn: arnOfFunction(context.environment, physicalId),
      FunctionName: physicalId,
      SnapStartResponse: { ApplyOn, OptimizationStatus },
      'SnapStartResponse.ApplyOn': ApplyOn,
      'SnapStartResponse.OptimizationStatus': OptimizationStatus,
    };
  },
});
