import type { S3Client } from '@aws-sdk/client-s3';
import { MemoryBucket } from '../functions/gc/support/memory-s3';

/** Returns a function that makes a client answer from memory. All of its clients see the same buckets. */
export function memoryS3() {
  const buckets = new Map<string, MemoryBucket>();
  function answer(operation: string, input) {
    if (operation === 'CreateBucket') return buckets.set(input.Bucket, new MemoryBucket()) && {};
    const bucket = buckets.get(input.Bucket);
    if (operation === 'PutBucketVersioning') return Object.assign(bucket, { versioned: true }) && {};
    if (operation === 'PutObject') return bucket.PutObject({ ...input, Body: String(input.Body) });
    if (operation !== 'GetObject' && operation !== 'HeadObject') return bucket[operation](input);
    const { ETag, text } = bucket.GetObject(input);
    return { ETag, ContentLength: Buffer.byteLength(text), Body: { transformToString: async () => text } };
  }
  return (client: S3Client) =>
    client.middlewareStack.add(
      (_next, { commandName }) =>
        async ({ input }) => ({ output: answer(commandName.replace(/Command$/, ''), input), response: {} }),
      { priority: 'low' },
    );
}
