import { BaseCredentials, type IIoHost, Toolkit } from '@aws-cdk/toolkit-lib';
import { S3Client } from '@aws-sdk/client-s3';
import type { Backend, Connection } from '../../functions/store/backend';

export interface ToolkitAccess {
  region: string;
  credentials: S3Client['config']['credentials'];
  /** Those of the installation, if there is one. */
  environments(): Promise<Backend['environments'] | undefined>;
}

export const accessOf = ({ s3, region, environments }: Backend): ToolkitAccess => ({
  region,
  credentials: s3.config.credentials,
  environments: async () => environments,
});

/** Returns a CDK toolkit with these credentials and this region. It never prompts, because the command does. */
export function toolkitWith({ region, credentials, environments }: ToolkitAccess, notify: IIoHost['notify']): Toolkit {
  const baseCredentials = BaseCredentials.custom({ provider: credentials, region });
  const ioHost: IIoHost = { notify, requestResponse: async ({ defaultResponse }) => defaultResponse };
  const toolkit = new Toolkit({ ioHost, emojis: false, sdkConfig: { baseCredentials } });
  // The toolkit asks for these when it has to look up context in another account.
  const listed = async (account: string): Promise<Connection | undefined> =>
    (await environments())?.all().find(({ backend }) => backend.account === account);
  toolkit.pluginHost.registerCredentialProviderSource({
    name: 'cdkplane',
    isAvailable: async () => true,
    canProvideCredentials: async (account) => (await listed(account)) !== undefined,
    getProvider: async (account) => (await listed(account))?.target.client(S3Client).config.credentials ?? credentials,
  });
  return toolkit;
}

export const toolkitFor = (backend: Backend, notify: IIoHost['notify']): Toolkit =>
  toolkitWith(accessOf(backend), notify);
