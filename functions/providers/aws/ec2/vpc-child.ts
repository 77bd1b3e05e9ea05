import { EC2Client, type ResourceType, type Tag, type TagSpecification } from '@aws-sdk/client-ec2';
import type { SdkProvider, Traits } from '../../contract';
import { defineProvider } from '../../kit/define';
import { identifiedBy } from '../../kit/identity';
import type { ClientContext } from '../../kit/parts';
import { tagList, text } from '../../kit/values';
import { createWithToken, ec2Tags } from './common';

type Send = ClientContext<EC2Client>['send'];

interface VpcChild extends Traits {
  type: string;
  /** EC2's name for the type, which a create needs in order to tag it. */
  resourceType: ResourceType;
  idAttribute: string;
  describe(id: string, send: Send): Promise<{ Tags?: Tag[]; VpcId?: string } | undefined>;
  /** Returns the new id. */
  create(
    request: { VpcId: string; ClientToken: string; TagSpecifications?: TagSpecification[] },
    send: Send,
  ): Promise<string | undefined>;
  delete(id: string, send: Send): Promise<unknown>;
}

/** Makes the provider of a type whose only properties are a VPC and tags, and whose only attribute is its id. */
export function defineVpcChild(child: VpcChild): SdkProvider {
  const { resourceType, idAttribute, describe, create, delete: remove, ...traits } = child;
  return defineProvider({
    ...traits,
    client: EC2Client,
    properties: { Tags: tagList.optional(), VpcId: text },
    describe: ({ physicalId }, { send }) => describe(physicalId, send),
    toProperties: ({ Tags, VpcId }) => ({ Tags, VpcId }),
    tags: ec2Tags,
    create: ({ Tags, VpcId }, context) =>
      createWithToken(context, resourceType, Tags, async (request) =>
        identifiedBy(idAttribute, await create({ ...request, VpcId }, context.send)),
      ),
    deleteIfExists: ({ physicalId }, { send }) => remove(physicalId, send),
    readAttributes: async ({ physicalId }) => ({ [idAttribute]: physicalId }),
  });
}
