import {
  DeleteBucketPolicyCommand,
  GetBucketPolicyCommand,
  PutBucketPolicyCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { partition } from 'es-toolkit/array';
import { unlessMissing } from '../../../core/aws-errors';
import type { Json, JsonObject } from '../../../core/json';
import { statementsOf } from '../../../resource-types/claims/events';
import { documentOf, fieldsOf } from '../../../resource-types/claims/reading';
import { type ProviderContext, UNCOMPARED } from '../../contract';
import { displaceForeign, madeElsewhere } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { retryOn } from '../../kit/refusals';
import { document, text } from '../../kit/values';

/** S3 may refuse a policy for a moment after the bucket is created or starts to allow public policies. */
const NOT_YET = /^NoSuchBucket:|BlockPublicPolicy/;
const NOT_YET_SECONDS = 15;

function put(context: ProviderContext, Bucket: string, policy: JsonObject): Promise<unknown> {
  const call = context.client(S3Client).send(new PutBucketPolicyCommand({ Bucket, Policy: JSON.stringify(policy) }));
  return retryOn(context, NOT_YET, NOT_YET_SECONDS, call);
}

const ORIGIN_ACCESS_IDENTITY = /^arn:[^:]+:iam::cloudfront:user\//;

/** S3 stores a CloudFront identity's canonical user id as that identity's ARN, which cannot be turned back. */
function withCanonicalUsers(statement: Json): Json {
  const { AWS = [], CanonicalUser = [], ...others } = fieldsOf(fieldsOf(statement).Principal);
  const [identities, accounts] = partition([AWS].flat(), (arn) => ORIGIN_ACCESS_IDENTITY.test(String(arn)));
  if (identities.length === 0) return statement;
  const users = [...[CanonicalUser].flat(), ...identities.map(() => UNCOMPARED)];
  const Principal = { ...others, ...(accounts.length > 0 && { AWS: accounts }), CanonicalUser: users };
  return { ...fieldsOf(statement), Principal };
}

export const bucketPolicy = defineProvider({
  type: 'AWS::S3::BucketPolicy',
  client: S3Client,
  properties: { Bucket: text, PolicyDocument: document },
  attachedBy: ['Bucket'],
  describe: ({ physicalId: Bucket }, { send }) => send(new GetBucketPolicyCommand({ Bucket })),
  toProperties({ Policy }, { physicalId: Bucket, properties: declared }) {
    const namesUsers = statementsOf(declared.PolicyDocument).some(
      (statement) => fieldsOf(fieldsOf(statement).Principal).CanonicalUser,
    );
    if (!namesUsers) return { Bucket, PolicyDocument: Policy };
    const Statement = statementsOf(Policy).map(withCanonicalUsers);
    return { Bucket, PolicyDocument: { ...fieldsOf(documentOf(Policy)), Statement } };
  },

  async create({ Bucket, PolicyDocument }, context) {
    await displaceForeign(context, Bucket, async () => {
      // A run that version 0.1 left open remembers this check as `absent`, and may have written the policy since.
      await context.call('absent', async () => {
        if (!(await unlessMissing(context.send(new GetBucketPolicyCommand({ Bucket }))))) return;
        throw madeElsewhere(
          `The bucket ${Bucket} already has a policy`,
          'Add the statements to that policy, or delete it.',
        );
      });
      return undefined;
    });
    return context.create({
      foundBy: 'overwrite',
      identity: { physicalId: Bucket },
      create: () => put(context, Bucket, PolicyDocument),
    });
  },

  async update({ physicalId }, { PolicyDocument }, context) {
    await put(context, physicalId, PolicyDocument);
  },

  async delete({ physicalId: Bucket }, context) {
    if (context.ownedByOthers.includes(Bucket)) return;
    await unlessMissing(context.send(new DeleteBucketPolicyCommand({ Bucket })));
  },
});
