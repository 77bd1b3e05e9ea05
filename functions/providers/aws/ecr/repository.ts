import {
  CreateRepositoryCommand,
  DeleteLifecyclePolicyCommand,
  DeleteRepositoryCommand,
  DeleteRepositoryPolicyCommand,
  DescribeRepositoriesCommand,
  ECRClient,
  type EncryptionType,
  GetLifecyclePolicyCommand,
  GetRepositoryPolicyCommand,
  type ImageTagMutability,
  type ImageTagMutabilityExclusionFilterType,
  ListTagsForResourceCommand,
  PutImageScanningConfigurationCommand,
  PutImageTagMutabilityCommand,
  type PutImageTagMutabilityRequest,
  PutLifecyclePolicyCommand,
  SetRepositoryPolicyCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-ecr';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import type { Sync } from '../../kit/changes';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named } from '../../kit/identity';
import { keyAsDeclared } from '../../kit/spelling';
import { someTags } from '../../kit/tags';
import { choice, document, flag, tagList, text } from '../../kit/values';

const exclusion = z.object({
  ImageTagMutabilityExclusionFilterType: choice<ImageTagMutabilityExclusionFilterType>(),
  ImageTagMutabilityExclusionFilterValue: text,
});

const properties = {
  RepositoryName: text.optional(),
  EmptyOnDelete: flag.optional(),
  EncryptionConfiguration: z.object({ EncryptionType: choice<EncryptionType>(), KmsKey: text.optional() }).optional(),
  ImageScanningConfiguration: z.object({ ScanOnPush: flag.optional() }).optional(),
  ImageTagMutability: choice<ImageTagMutability>().optional(),
  ImageTagMutabilityExclusionFilters: z.array(exclusion).optional(),
  LifecyclePolicy: z.object({ LifecyclePolicyText: text.optional(), RegistryId: text.optional() }).optional(),
  RepositoryPolicyText: document.optional(),
  Tags: tagList.optional(),
};

type Properties = PropertiesOf<typeof properties>;

const repositoryArn = (environment: Environment, name: string): string =>
  arnOf(environment, 'ecr', `repository/${name}`);

function scanningOf({ ImageScanningConfiguration }: Properties): { scanOnPush: boolean } {
  return { scanOnPush: ImageScanningConfiguration?.ScanOnPush ?? false };
}

function mutabilityOf(declared: Properties): Omit<PutImageTagMutabilityRequest, 'repositoryName'> {
  const filters = declared.ImageTagMutabilityExclusionFilters?.map((item) => ({
    filterType: item.ImageTagMutabilityExclusionFilterType,
    filter: item.ImageTagMutabilityExclusionFilterValue,
  }));
  return {
    imageTagMutability: declared.ImageTagMutability ?? 'MUTABLE',
    imageTagMutabilityExclusionFilters: filters?.length ? filters : undefined,
  };
}

const writePolicies: Sync<Properties> = async (context, repositoryName, before, after) => {
  const ecr = context.client(ECRClient);
  const { LifecyclePolicyText: lifecyclePolicyText, RegistryId: registryId } = after.LifecyclePolicy ?? {};
  const policy = after.RepositoryPolicyText;
  if (changed(before, after, 'LifecyclePolicy')) {
    await context.call('lifecycle', () =>
      lifecyclePolicyText
        ? ecr.send(new PutLifecyclePolicyCommand({ repositoryName, registryId, lifecyclePolicyText }))
        : unlessMissing(ecr.send(new DeleteLifecyclePolicyCommand({ repositoryName }))),
    );
  }
  if (changed(before, after, 'RepositoryPolicyText')) {
    await context.call('policy', () =>
      policy
        ? ecr.send(new SetRepositoryPolicyCommand({ repositoryName, policyText: JSON.stringify(policy) }))
        : unlessMissing(ecr.send(new DeleteRepositoryPolicyCommand({ repositoryName }))),
    );
  }
};

export const repository = defineProvider({
  type: 'AWS::ECR::Repository',
  client: ECRClient,
  properties,
  writeOnly: ['EmptyOnDelete'],
  describe: ({ physicalId }, { send }) => send(new DescribeRepositoriesCommand({ repositoryNames: [physicalId] })),
  attributes: ({ physicalId: name }, { environment }) => ({
    Arn: repositoryArn(environment, name),
    RepositoryUri: `${environment.account}.dkr.ecr.${environment.region}.${environment.urlSuffix}/${name}`,
  }),
  tags: ({ physicalId }, { send, environment }) => ({
    set: (tags) => send(new TagResourceCommand({ resourceArn: repositoryArn(environment, physicalId), tags })),
    remove: (tagKeys) =>
      send(new UntagResourceCommand({ resourceArn: repositoryArn(environment, physicalId), tagKeys })),
  }),

  async toProperties(
    { repositories: [live = {}] = [] },
    { physicalId: repositoryName, properties: declared },
    { send },
  ) {
    const lifecycle =
      declared.LifecyclePolicy && (await unlessMissing(send(new GetLifecyclePolicyCommand({ repositoryName }))));
    const policy =
      declared.RepositoryPolicyText && (await unlessMissing(send(new GetRepositoryPolicyCommand({ repositoryName }))));
    const tagged = declared.Tags && (await send(new ListTagsForResourceCommand({ resourceArn: live.repositoryArn })));
    const renamed = {
      ImageTagMutabilityExclusionFilterType: 'filterType',
      ImageTagMutabilityExclusionFilterValue: 'filter',
    };
    const { encryptionType, kmsKey } = live.encryptionConfiguration ?? {};
    return {
      ...inShapeOf(properties, live, { renamed }),
      EncryptionConfiguration: {
        EncryptionType: encryptionType,
        KmsKey: keyAsDeclared(declared.EncryptionConfiguration?.KmsKey, kmsKey),
      },
      LifecyclePolicy: { LifecyclePolicyText: lifecycle?.lifecyclePolicyText, RegistryId: live.registryId },
      RepositoryPolicyText: policy?.policyText,
      Tags: tagged?.tags,
    };
  },

  async create(declared, context) {
    const repositoryName = named(declared.RepositoryName, 'RepositoryName');
    const encryption = declared.EncryptionConfiguration;
    const command = new CreateRepositoryCommand({
      repositoryName,
      encryptionConfiguration: encryption && { encryptionType: encryption.EncryptionType, kmsKey: encryption.KmsKey },
      imageScanningConfiguration: scanningOf(declared),
      tags: someTags(declared.Tags),
      ...mutabilityOf(declared),
    });
    const identity = await context.createNamed(repositoryName, () => context.send(command));
    await writePolicies(context, repositoryName, {}, declared);
    return identity;
  },

  async update({ physicalId: repositoryName, properties: before }, after, context) {
    if (changed(before, after, 'ImageScanningConfiguration')) {
      const input = { repositoryName, imageScanningConfiguration: scanningOf(after) };
      await context.call('scanning', () => context.send(new PutImageScanningConfigurationCommand(input)));
    }
    if (changed(before, after, 'ImageTagMutability', 'ImageTagMutabilityExclusionFilters')) {
      const input = { repositoryName, ...mutabilityOf(after) };
      await context.call('mutability', () => context.send(new PutImageTagMutabilityCommand(input)));
    }
    await writePolicies(context, repositoryName, before, after);
  },

  deleteIfExists: ({ physicalId: repositoryName, properties: { EmptyOnDelete: force } }, { send }) =>
    send(new DeleteRepositoryCommand({ repositoryName, force })),
});
