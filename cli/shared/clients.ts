import { SFNClient } from '@aws-sdk/client-sfn';
import type { SSMClient } from '@aws-sdk/client-ssm';
import type { Connection, Installation } from '../../functions/store/backend';
import { connect } from '../../functions/store/environments/connect';

/** An upload over a slow line may take any time, so only a connection that has gone quiet is given up. */
const TIMEOUTS = { connectionTimeout: 5_000, socketTimeout: 120_000 };

/** Getting credentials can take a call or a prompt, so every client uses those of the first. */
export function clientsFor(installation: Installation, first: SSMClient): Connection & { sfn: SFNClient } {
  const connection = connect(installation, { credentials: first.config.credentials, requestHandler: TIMEOUTS });
  return { ...connection, sfn: connection.target.client(SFNClient) };
}
