import type { S3Client } from '@aws-sdk/client-s3';
import { Bucket } from './bucket';
import { StateKeys } from './keys';

/** The state bucket as one control plane uses it. Others may keep their stacks in it under other prefixes. */
export class StateBucket extends Bucket {
  readonly keys: StateKeys;

  constructor(client: S3Client, name: string, owner: string, statePrefix: string, accountFolder = '') {
    super(client, name, owner);
    this.keys = new StateKeys(statePrefix, accountFolder);
  }
}

/** The bucket, or a stand-in that has read some of its files already. */
export type StateReader = Pick<StateBucket, 'keys' | 'get'>;
