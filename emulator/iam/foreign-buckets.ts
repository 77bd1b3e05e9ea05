import { S3 } from '@aws-sdk/client-s3';
import { unlessMissing } from '../../functions/core/aws-errors';
import { tryParseJson } from '../../functions/core/json';
import { type Layer, type Request, textOf } from '../gateway/request';
import { administratorIn, clientAt } from '../shared/account';
import { accessDenied } from './authorizer';
import type { Permission } from './permission';
import { s3Permission, s3Permissions } from './s3-permissions';
import type { Sts } from './sts';

// guest/moto_accounts.py knows whose a bucket is. It answers with the first header, until it is sent the second.
const FOREIGN_BUCKET = 'x-local-foreign-bucket';
const ADMITTED = 'x-local-admitted';

function permissionsIn(bucket: string, request: Request): Permission[] {
  // Lambda fetches a function's code with its caller's permissions.
  if (request.service === 'lambda') {
    return [s3Permission('GetObject', `${bucket}/${/"S3Key": ?"([^"]*)/.exec(textOf(request))?.[1]}`)];
  }
  return s3Permissions(request).filter(({ resource }) => `${resource}/`.includes(`:::${bucket}/`));
}

/** Refuses a call to another account's bucket, unless that bucket's policy allows it. */
export function foreignBuckets(sts: Sts, motoUrl: string): Layer {
  return async (request, next) => {
    const reply = await next(request);
    const [owner, Bucket] = String(reply.headers[FOREIGN_BUCKET] ?? '').split(' ');
    if (!owner || !Bucket) return reply;
    const s3 = clientAt(S3, motoUrl, administratorIn({ account: owner, region: request.region }));
    const stored = await unlessMissing(s3.getBucketPolicy({ Bucket })).finally(() => s3.destroy());
    const policy = tryParseJson(stored?.Policy ?? '');
    for (const permission of permissionsIn(Bucket, request)) {
      if (!(await sts.admits(request, permission, { owner, policy }))) throw accessDenied(request, permission);
    }
    return next({ ...request, headers: { ...request.headers, [ADMITTED]: 'true' } });
  };
}
