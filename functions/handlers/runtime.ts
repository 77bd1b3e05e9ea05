import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { CdkplaneError, messageOf, nameOf } from '../core/errors';
import { log } from '../core/log';
import type { RoundFunctions } from '../orchestrator/execution/warm-up';
import { parseRules } from '../protocol/approval';
import type { RunSettings } from '../protocol/settings';
import type { Connection } from '../store/backend';
import { connect } from '../store/environments/connect';
import type { TargetRole } from '../store/environments/names';

function setting(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new CdkplaneError(
    'INTERNAL_ERROR',
    `The function's environment lacks ${name}. Install the control plane again.`,
  );
}

let connection: Connection | undefined;

function currentConnection(role: TargetRole): Connection {
  const access = { role, sessionName: process.env.AWS_LAMBDA_FUNCTION_NAME ?? 'cdkplane' };
  connection ??= connect(
    {
      place: {
        account: setting('CDKPLANE_ACCOUNT'),
        region: setting('AWS_REGION'),
        partition: setting('CDKPLANE_PARTITION'),
        urlSuffix: setting('CDKPLANE_URL_SUFFIX'),
      },
      stateBucket: setting('CDKPLANE_STATE_BUCKET'),
      // Release 0.1.0 set none, and an upgrade does not change a function's code and environment at the same moment.
      statePrefix: process.env.CDKPLANE_STATE_PREFIX,
      workBucket: setting('CDKPLANE_WORK_BUCKET'),
      defaultAssetStorage: {
        bucket: setting('CDKPLANE_ASSET_BUCKET'),
        repository: setting('CDKPLANE_ASSET_REPOSITORY'),
      },
      prefix: process.env.CDKPLANE_PREFIX,
      environments: process.env.CDKPLANE_ENVIRONMENTS?.split(',').filter(Boolean),
    },
    {},
    access,
  );
  return connection;
}

export function runSettings(): RunSettings {
  const rules = process.env.CDKPLANE_APPROVAL_RULES;
  return {
    encryptionKeyArn: setting('CDKPLANE_SEALING_KEY'),
    taskMs: Number(setting('CDKPLANE_SLICE_SECONDS')) * 1_000,
    historyBudget: Number(setting('CDKPLANE_HISTORY_BUDGET')),
    approvalRules: rules ? parseRules(rules, 'CDKPLANE_APPROVAL_RULES') : [],
    readFunction: process.env.CDKPLANE_READ_FUNCTION,
  };
}

/** They are unknown for a moment of an upgrade, when the code is new and the environment is not. */
export function roundFunctions(): RoundFunctions | undefined {
  const { CDKPLANE_PROVISION_FUNCTION: provision, CDKPLANE_ADVANCE_FUNCTION: advance } = process.env;
  return provision && advance ? { region: setting('AWS_REGION'), provision, advance } : undefined;
}

/**
 * A Lambda handler with the home environment connected and logging set up. In other accounts it assumes `role`.
 * The event is never logged: it may hold a template.
 */
export function handlerFor<Event, Result>(
  work: (event: Event, connection: Connection) => Promise<Result>,
  role: TargetRole = 'deploy',
): (event: Event, context: Context) => Promise<Result> {
  // An early timeout would report a task as ended while its calls are still running.
  return middy<Event, Result>({ timeoutEarlyInMillis: 0 })
    .before(({ context }) => {
      log.resetKeys();
      log.addContext(context);
    })
    .onError(({ error }) => {
      log.error('The task failed', { errorName: nameOf(error), errorMessage: messageOf(error) });
    })
    .handler((event) => work(event, currentConnection(role)));
}
