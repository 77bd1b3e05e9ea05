import { BaseCredentials, type IIoHost, Toolkit } from '@aws-cdk/toolkit-lib';
import { S3Client } from '@aws-sdk/client-s3';
import type { Backend, Connection } from '../../functions/store/backend';

/** Returns a CDK toolkit with this command's credentials and region. It never prompts, because the command does. */
export function toolkitFor({ s3, region, environments }: Backend, notify: IIoHost['notify']): Toolkit {
  const baseCredentials = BaseCredentials.custom({ provider: s3.config.credentials, region });
  const ioHost: IIoHost = { notify, requestResponse: async ({ defaultResponse }) => defaultResponse };
  const toolkit = new Toolkit({ ioHost, emojis: false, sdkConfig: { baseCredentials } });
  // The toolkit asks for these when it has to look up context in another account.
  const listed = (account: string): Connection | undefined =>
    environments.all().find(({ backend }) => backend.account === account);
  toolkit.pluginHost.registerCredentialProviderSource({
    name: 'cdkplane',
    isAvailable: async () => true,
    canProvideCredentials: async (account) => listed(account) !== undefined,
    getProvider: async (account) => (listed(account) ?? environments.home).target.client(S3Client).config.credentials,
  });
  return toolkit;
}
