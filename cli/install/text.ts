import { clean } from '../../functions/events/render';
import { DEFAULT_AGE } from '../../functions/protocol/gc';
import { DEFAULT_STATE_PREFIX } from '../../functions/store/keys';
import { DEFAULT_PREFIX, machineArn, RATE_SCHEDULE_NOTE } from '../../infra/names';
import { controlPlaneFlags } from '../shared/command-text';
import { type NamedStorage, NONE, type Settings, STORAGE_FIELDS } from './settings';
import type { Site } from './site';
import { ownName } from './storage';

const STORAGE_LABELS: Record<keyof NamedStorage, string> = {
  stateBucket: 'State bucket',
  workBucket: 'Work bucket',
  assetBucket: 'Asset bucket',
  assetRepository: 'Image repository',
  sealingKey: 'Encryption key',
};
const CONSOLES: Record<string, string> = {
  aws: 'console.aws.amazon.com',
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};
const NAMES_SHOWN = 3;
const MACHINES = ['deploy', 'plan', 'destroy', 'rollback', 'gc', 'drift', 'export'];
const FIRST_INPUT = { stackName: 'Jobs', template: { Resources: { Queue: { Type: 'AWS::SQS::Queue' } } } };

export const row = (label: string, value: string): string => `  ${label.padEnd(18)}${value}`;

export function storageLines(site: Site, existing: NamedStorage, newNote = ''): string[] {
  return STORAGE_FIELDS.map((field) => row(STORAGE_LABELS[field], existing[field] ?? ownName(site, field) + newNote));
}

export function permissionLines(settings: Pick<Settings, 'provisioningPolicy' | 'permissionsBoundary'>): string[] {
  const { provisioningPolicy = ['AdministratorAccess'], permissionsBoundary = NONE } = settings;
  return [
    row('Deploys may use', provisioningPolicy.join(', ')),
    row('Boundary', permissionsBoundary),
    'Whoever may start a deploy has those permissions.',
  ];
}

export function someOf(stackNames: readonly string[]): string {
  const more = stackNames.length - NAMES_SHOWN;
  return stackNames.slice(0, NAMES_SHOWN).map(clean).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** The command for this region and prefix, between backticks. */
export const commandAt = ({ prefix }: Pick<Site, 'prefix'>, region: string, words: string): string =>
  `\`cdkplane ${words}${controlPlaneFlags({ region, prefix })}\``;

export function settingsLines(settings: Settings): string[] {
  const { gcSchedule = 'daily at 03:00 UTC', gcOlderThan = DEFAULT_AGE, gcDryRun } = settings;
  const gc = `${gcSchedule}, ${gcDryRun ? 'reports' : 'deletes'} assets unused for ${gcOlderThan}`;
  return [
    row('State prefix', settings.statePrefix ?? DEFAULT_STATE_PREFIX),
    ...(settings.environment?.length ? [row('Also deploys to', settings.environment.join(', '))] : []),
    row('Scheduled gc', gcSchedule === NONE ? NONE : gc),
    row('Drift checks', settings.driftSchedule ?? NONE),
    row('Approval rules', settings.requireApproval?.join(', ') || NONE),
    ...permissionLines(settings),
    ...(gcSchedule.startsWith('rate(') ? [RATE_SCHEDULE_NOTE] : []),
  ];
}

/** Returns what a user needs for a first deploy, both as JSON and as text. */
export function welcome({ prefix, environment }: Site, apiUrl?: string): { document: object; lines: string[] } {
  const { account, region, partition } = environment;
  const host = CONSOLES[partition];
  const machines = MACHINES.map((name) => {
    const arn = machineArn(prefix, environment, name);
    const consoleUrl = host && `https://${host}/states/home?region=${region}#/statemachines/view/${arn}`;
    return { name, arn, consoleUrl };
  });
  const command = prefix === DEFAULT_PREFIX ? 'cdkplane' : `cdkplane --prefix ${prefix}`;
  return {
    document: { prefix, account, region, stateMachines: machines, apiUrl, firstInput: FIRST_INPUT },
    lines: [
      `${prefix} is installed in ${account}/${region}.`,
      ...machines.map(({ name, arn, consoleUrl }) => row(name, consoleUrl ?? arn)),
      row(
        'Function URL',
        apiUrl
          ? `${apiUrl} (signed requests only; \`${command} ui\` opens it)`
          : `${NONE} (\`${command} ui\` works without one)`,
      ),
      '',
      `Run \`${command} deploy\` beside a cdk.json, or start ${prefix}-deploy in the console with:`,
      `  ${JSON.stringify(FIRST_INPUT)}`,
    ],
  };
}
