// What cdkplane does with each flag of the CDK CLI that it does not declare itself. The opposite of a switch that is
// not listed asks for what cdkplane does anyway.

export interface Answer {
  /** cdkplane's own flags that do the same. */
  use?: string[];
  /** The flag takes these back, if they stand before it. */
  undo?: string[];
  /** The flag changes nothing here, and the command goes on. */
  note?: string;
  /** To go on without the flag would deploy something else, or with other rights. */
  refusal?: string;
}

/** Each key declares a flag as commander does. */
export type Answers = Record<string, Answer | ((value: string) => Answer)>;

const ALREADY_SO: Answer = {};
const use = (...flags: string[]): Answer => ({ use: flags });
const note = (text: string): Answer => ({ note: text });
const refuse = (text: string): Answer => ({ refusal: text });

/** These reasons also answer the keys of cdk.json. */
export const REASONS = {
  assets: 'cdkplane decides itself when assets are built, and how many at once.',
  bootstrap: 'cdkplane uses no bootstrap stack. Choose a control plane with --prefix.',
  caBundle: 'Name the certificate file in NODE_EXTRA_CA_CERTS instead.',
  hotswap: "cdkplane has no hotswap. Every deploy is a full one, and calls the services' APIs directly.",
  notices: "cdkplane shows none of the CDK's notices. `cdk notices` does.",
  plugin: 'cdkplane loads no plugins. Give it credentials with --profile or in the environment.',
  proxy: 'cdkplane connects to AWS directly. Run it where it can, such as in CodeBuild or beside VPC endpoints.',
  staging: 'cdkplane always copies assets into the assembly. Use `cdk synth --no-staging` for the SAM CLI.',
  telemetry: 'cdkplane sends no telemetry, and adds no AWS::CDK::Metadata resource.',
  unstable: 'cdkplane has no features to opt in to.',
};

const NO_CHANGE_SETS = 'cdkplane makes no change sets. `cdkplane plan` stores the changes under an id.';
const TWO_STEPS = 'Store the changes with `cdkplane plan`, and apply them with `cdkplane deploy --plan ID`.';
const NO_ALARMS = 'cdkplane does not watch alarms. Check them after the deploy, and go back with --release.';
const ONE_DIFF = 'The control plane always plans the deploy against the state, with transforms expanded.';

export const NO_APP = note('This command does not read the app.');

/** A command that declares one of these itself takes it. */
export const GLOBAL: Answers = {
  ...Object.fromEntries(
    [
      ...['-a, --app <command>', '--build <command>', '-c, --context <key=value>', '-o, --output <folder>'],
      ...['--strict', '--lookups', '--debug', '--debug-app', '--path-metadata', '--asset-metadata'],
    ].map((flag) => [flag, NO_APP]),
  ),
  '-p, --plugin <name>': refuse(REASONS.plugin),
  '--trace': note('Use --debug to record where each construct was made.'),
  '--ignore-errors': refuse("cdkplane does not go on past the app's errors. Fix them, and leave this flag out."),
  '--debug-cli': use('--verbose'),
  '--proxy <url>': refuse(REASONS.proxy),
  '--ca-bundle-path <file>': note(REASONS.caBundle),
  '-i, --ec2creds': note("The instance's credentials are used when there are no others."),
  '--no-ec2creds': refuse("Set AWS_EC2_METADATA_DISABLED=true to keep the instance's credentials from being used."),
  '--version-reporting': note(REASONS.telemetry),
  '--telemetry': note(REASONS.telemetry),
  '--telemetry-file <file>': note(REASONS.telemetry),
  '-r, --role-arn <arn>': note('This command changes no stack. To act as another role, use --profile.'),
  '--staging': ALREADY_SO,
  '--no-staging': note(REASONS.staging),
  '--notices': note(REASONS.notices),
  '--unstable <feature>': note(REASONS.unstable),
  '-y, --yes': ALREADY_SO,
};

/** For the commands that run the app. */
const RUNNING_APP: Answers = { '--debug-app': use('--debug'), '--no-debug-app': use('--no-debug') };

/** For the commands that change something in AWS. */
const CHANGING: Answers = {
  '-r, --role-arn <arn>': refuse(
    'The control plane works with its own role. Set its rights with `cdkplane install --provisioning-policy ARN`, ' +
      'or install one for each set of rights and choose it with --prefix. To start a run as another role, use --profile.',
  ),
  '--toolkit-stack-name <name>': note(REASONS.bootstrap),
};

/** For the commands that only read the app. Scripts often give one set of flags to every command. */
const READING: Answers = {
  ...RUNNING_APP,
  '--all': ALREADY_SO,
  '--require-approval <level>': note('This command deploys nothing, so there is nothing to approve.'),
};

const DEPLOY_METHODS: Record<string, Answer> = {
  direct: ALREADY_SO,
  'change-set': note(NO_CHANGE_SETS),
  'prepare-change-set': refuse(TWO_STEPS),
  'execute-change-set': refuse(TWO_STEPS),
};

const deployMethod = (method: string): Answer | undefined =>
  Object.hasOwn(DEPLOY_METHODS, method) ? DEPLOY_METHODS[method] : undefined;

const DEPLOYING: Answers = {
  ...RUNNING_APP,
  ...CHANGING,
  '-E, --build-exclude <id>': refuse('Leave it out: an asset is built only if it is not published yet.'),
  '-R': use('--no-rollback'),
  '--change-set-name <name>': note(NO_CHANGE_SETS),
  '-f, --force': note('Every deploy is planned anew. To undo changes that were made by hand, use --revert-drift.'),
  '--hotswap': refuse(`${REASONS.hotswap} It also applies what a hotswap skips. If you want that, leave it out.`),
  '--hotswap-fallback': note(REASONS.hotswap),
  '--hotswap-ecs-minimum-healthy-percent <n>': note(REASONS.hotswap),
  '--hotswap-ecs-maximum-healthy-percent <n>': note(REASONS.hotswap),
  '--hotswap-ecs-stabilization-timeout-seconds <n>': note(REASONS.hotswap),
  '--logs': note("cdkplane does not show your functions' logs. Use `aws logs tail GROUP --follow`."),
};

export const BY_COMMAND: Record<string, Answers> = {
  deploy: {
    ...DEPLOYING,
    '--notification-arns <arn>': note("Nothing is sent to SNS. Subscribe to cdkplane's events on EventBridge."),
    '--rollback-trigger-alarm-arns <arn>': refuse(NO_ALARMS),
    '--monitoring-time-minutes <n>': refuse(NO_ALARMS),
    '--execute': ALREADY_SO,
    '--no-execute': refuse(TWO_STEPS),
    '--method <method>': (method) => deployMethod(method) ?? refuse(`Leave it out to deploy at once. ${TWO_STEPS}`),
    // Here it is short for --message, but `-m prepare-change-set` must not deploy.
    '-m <text>': (text) => deployMethod(text) ?? use(`--message=${text}`),
    '--import-existing-resources': use('--import-existing'),
    '--asset-parallelism': note(REASONS.assets),
    '--no-asset-parallelism': note(REASONS.assets),
    '--asset-build-concurrency <n>': note(REASONS.assets),
    '--asset-prebuild': note(REASONS.assets),
    '--no-asset-prebuild': note(REASONS.assets),
    '--express': note('The deploy waits, and rolls back if it fails. Use --no-wait and --no-rollback to change that.'),
  },
  watch: DEPLOYING,
  diff: {
    ...READING,
    '--context-lines <n>': note('The diff shows each changed property, and no lines around it.'),
    '--processed': ALREADY_SO,
    '--no-processed': note(ONE_DIFF),
    '-q, --quiet': note('A stack without changes takes one line. For a script, use --json or --fail.'),
    '--change-set': note(ONE_DIFF),
    '--no-change-set': note(ONE_DIFF),
    '--changeset': note(ONE_DIFF),
    '--no-changeset': note(ONE_DIFF),
    '--change-set-name <name>': note(NO_CHANGE_SETS),
    '-m, --method <method>': note(ONE_DIFF),
    '--import-existing-resources': use('--import-existing'),
    '--include-moves': note('The diff always points out what seems to be renamed. Use --moves to see it moved.'),
  },
  destroy: {
    ...RUNNING_APP,
    ...CHANGING,
    '-e, --exclusively': ALREADY_SO,
    '--no-exclusively': refuse('cdkplane destroys only the stacks that you name. Name those that depend on them too.'),
    '-f, --force': use('--yes'),
    '--express': note('The destroy waits until everything is deleted. Use --detach to return at once.'),
  },
  list: { ...READING, '-j': use('--json') },
  synth: { ...READING, '-j': use('--json'), '-e, --exclusively': ALREADY_SO },
  rollback: {
    ...CHANGING,
    '--all': refuse('Name one stack at a time. `cdkplane state list` shows which need a rollback.'),
    '-f, --force': refuse('Name each resource that is to stay as it is with --skip.'),
    '--validate-bootstrap-version': note(REASONS.bootstrap),
    '--orphan <id>': (id) => use(`--skip=${id}`),
  },
  gc: {
    ...CHANGING,
    '--action <action>': (action) =>
      action === 'full' ? ALREADY_SO : refuse('gc tags nothing. Use --dry-run to see what it would delete.'),
    '--type <type>': (type) =>
      type === 'all' ? ALREADY_SO : refuse('gc collects files and images together. Use --dry-run to see which.'),
    '--rollback-buffer-days <n>': refuse('Give the grace period with --older-than, such as 30d.'),
    '--created-buffer-days <n>': refuse('Give the grace period with --older-than, such as 30d.'),
    '--confirm': ALREADY_SO,
    '--no-confirm': use('--yes'),
    '--bootstrap-stack-name <name>': note(REASONS.bootstrap),
  },
  drift: RUNNING_APP,
  doctor: {},
  plan: RUNNING_APP,
  publish: RUNNING_APP,
};

const USE_THE_CDK = 'Use the CDK CLI for it. It works the same for an app that cdkplane deploys.';

/** The commands of the CDK CLI that cdkplane lacks, and what to use instead. */
export const MISSING_COMMANDS: Record<string, string> = {
  bootstrap: 'Run `cdkplane install` once instead. It needs no bootstrap stack.',
  import: 'Use `cdkplane deploy --import ADDRESS=ID`, or `cdkplane deploy --import-existing`.',
  refactor: 'Use `cdkplane deploy --moves OLD=NEW`, which also takes a mapping file. `cdkplane diff` suggests moves.',
  migrate: 'Write the app with `cdk migrate`, and take its stack over with `cdkplane deploy --from-cloud-formation`.',
  orphan: 'Use `cdkplane state rm STACK ADDRESS`, which forgets a resource and leaves it in AWS.',
  diagnose: 'Use `cdkplane events STACK --run latest`.',
  validate: "Use `cdkplane synth` for the app's own checks, and `cdkplane diff` for what a deploy would refuse.",
  'publish-assets': 'Use `cdkplane publish`.',
  context: 'Use `cdk context`. cdkplane reads and writes the same cdk.context.json.',
  'cli-telemetry': REASONS.telemetry,
  ...Object.fromEntries(
    ['init', 'flags', 'metadata', 'notices', 'acknowledge', 'ack', 'docs', 'doc', 'explore', 'lsp'].map((name) => [
      name,
      USE_THE_CDK,
    ]),
  ),
};
