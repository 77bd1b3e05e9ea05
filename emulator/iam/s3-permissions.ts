import { unescape as decodeUrl } from 'node:querystring';
import { own } from '../../functions/core/json';
import type { Request } from '../gateway/request';
import { ENVIRONMENT } from '../shared/account';
import type { Permission } from './permission';

/** The operations that IAM knows by another name. */
const ACTIONS: Record<string, string> = {
  HeadObject: 'GetObject',
  HeadBucket: 'ListBucket',
  ListObjects: 'ListBucket',
  ListObjectsV2: 'ListBucket',
  ListObjectVersions: 'ListBucketVersions',
  ListBuckets: 'ListAllMyBuckets',
  ListMultipartUploads: 'ListBucketMultipartUploads',
  ListParts: 'ListMultipartUploadParts',
  CopyObject: 'PutObject',
  CreateMultipartUpload: 'PutObject',
  UploadPart: 'PutObject',
  UploadPartCopy: 'PutObject',
  CompleteMultipartUpload: 'PutObject',
  DeleteBucketTagging: 'PutBucketTagging',
  DeleteBucketCors: 'PutBucketCORS',
  PutBucketEncryption: 'PutEncryptionConfiguration',
  DeleteBucketEncryption: 'PutEncryptionConfiguration',
  PutBucketLifecycleConfiguration: 'PutLifecycleConfiguration',
  DeleteBucketLifecycle: 'PutLifecycleConfiguration',
  PutBucketNotificationConfiguration: 'PutBucketNotification',
  GetBucketNotificationConfiguration: 'GetBucketNotification',
  GetPublicAccessBlock: 'GetBucketPublicAccessBlock',
  PutPublicAccessBlock: 'PutBucketPublicAccessBlock',
  DeletePublicAccessBlock: 'PutBucketPublicAccessBlock',
  DeleteBucketOwnershipControls: 'PutBucketOwnershipControls',
};
const XML_ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

export function s3Permission(action: string, path: string, context?: Permission['context']): Permission {
  return { action: `s3:${action}`, resource: path ? `arn:${ENVIRONMENT.partition}:s3:::${path}` : '*', context };
}

/** Each `<Object>` of a DeleteObjects call, with what deleting it requires. */
export function deletions({ body, labels }: Request): { element: string; permission: Permission }[] {
  return [...String(body).matchAll(/<Object>.*?<\/Object>/gs)].map(([element]) => {
    const [, escaped = ''] = /<Key>(.*?)<\/Key>/s.exec(element) ?? [];
    const key = escaped.replace(/&(\w+);/g, (entity, name: string) => own(XML_ENTITIES, name) ?? entity);
    const action = element.includes('<VersionId>') ? 'DeleteObjectVersion' : 'DeleteObject';
    return { element, permission: s3Permission(action, `${labels.Bucket}/${key}`) };
  });
}

export function s3Permissions({ operation, labels: { Bucket = '', Key }, query, headers }: Request): Permission[] {
  const name = operation.slice('s3:'.length);
  const action = own(ACTIONS, name) ?? name;
  if (Key === undefined) {
    const listing = ['prefix', 'delimiter', 'max-keys'].flatMap((key) =>
      query.getAll(key).map((value) => [`s3:${key}`, value]),
    );
    return [s3Permission(action, Bucket, Object.fromEntries(listing))];
  }
  const path = `${Bucket}/${Key}`;
  const permissions = [s3Permission(query.has('versionId') ? action.replace('Object', 'ObjectVersion') : action, path)];
  // S3 requires GetObject for If-Match, because comparing an ETag reveals it.
  if (action !== 'GetObject' && (headers['if-match'] ?? '*') !== '*') permissions.push(s3Permission('GetObject', path));
  if (headers['x-amz-tagging']) permissions.push(s3Permission('PutObjectTagging', path));
  const source = headers['x-amz-copy-source'];
  if (source) permissions.push(s3Permission('GetObject', decodeUrl(String(source)).replace(/^\//, '')));
  return permissions;
}
