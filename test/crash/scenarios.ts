import { lifecycleConfig, NAME } from '../support/lifecycle-configs';
import { failing, getAtt, parameter, queue, ref, resource, topic } from '../support/stacks';
import { HANDLER_ARN } from './handler';
import { LIVE } from './live';
import { MOVES } from './moves';
import { OVERLAPS } from './overlaps';
import { type Command, deploy, destroy, endingIn, type Names, type Scenario } from './scenario';
import { TAKE_OVER } from './take-over';
import { TO_CLOUDFORMATION } from './to-cloudformation';

type Version = 1 | 2;

/** A stack in two versions. */
interface App {
  resources(names: Names, version: Version): object;
  /** Of its nested stack too. */
  ids(version: Version): string[];
  holds(version: Version): string[];
  /** The resources that are changed last. */
  last: string[];
  /** More fields for the input of each deploy. */
  options?: object;
}

/**
 * One resource for each way that a lost create is found again: a generated name, a declared name,
 * a tag, a client token (through Cloud Control) and an overwritten setting.
 */
const PLAIN: App = {
  resources({ stackName }, version) {
    const statement = { Effect: 'Allow', Principal: '*', Action: 'sqs:SendMessage', Resource: getAtt('Queue') };
    return {
      // Becoming a FIFO queue replaces it.
      Queue: queue(version === 1 ? {} : { FifoQueue: true }),
      Policy: resource('SQS::QueuePolicy', { Queues: [ref('Queue')], PolicyDocument: { Statement: [statement] } }),
      Pointer: parameter(getAtt('Queue')),
      Named: topic({ TopicName: `${stackName}-named`, DisplayName: `v${version}` }),
      ...(version === 1
        ? { Query: resource('Logs::QueryDefinition', { Name: stackName, QueryString: 'fields @message' }) }
        : { Key: resource('KMS::Key', { Description: stackName }) }),
    };
  },
  ids: (version) => ['Queue', 'Policy', 'Pointer', 'Named', version === 1 ? 'Query' : 'Key'],
  holds: (version) => [`v${version}`],
  last: ['Pointer', 'Policy'],
};

const childTemplate = (more: object) => ({
  Parameters: { Thing: { Type: 'String' } },
  Resources: { Inner: parameter({ 'Fn::Sub': 'inner-${Thing}' }), ...more },
  Outputs: { Value: { Value: getAtt('Inner', 'Value') } },
});

export const CHILD_TEMPLATES = {
  'child-1.json': childTemplate({ Dropped: queue() }),
  'child-2.json': childTemplate({ Added: queue() }),
};

/** A custom resource's id goes into a nested stack, and comes out again. */
const NESTED: App = {
  resources: ({ templatesUrl }, Version) => ({
    Thing: resource('Custom::Thing', { ServiceToken: HANDLER_ARN, ServiceTimeout: 300, Version }),
    Child: resource('CloudFormation::Stack', {
      TemplateURL: `${templatesUrl}child-${Version}.json`,
      Parameters: { Thing: ref('Thing') },
    }),
    Reader: parameter({ 'Fn::Sub': 'read-${Child.Outputs.Value}' }),
  }),
  ids: (version) => ['Thing', 'Child', 'Reader', 'Inner', version === 1 ? 'Dropped' : 'Added'],
  holds: (version) => [`thing-${version}`, `inner-thing-${version}`, `read-inner-thing-${version}`],
  last: ['Reader'],
};

/** Three resources in helper stacks. One is replaced, one is updated, and one is read for a new attribute. */
const FALLBACK: App = {
  resources: ({ stackName }, version) => ({
    Renamed: lifecycleConfig(`${stackName}-renamed${version}`, `renamed${version}`),
    Edited: lifecycleConfig(`${stackName}-edited`, `edited${version}`),
    Kept: lifecycleConfig(`${stackName}-kept`, 'kept'),
    Pointer: parameter({
      'Fn::Join': [',', [ref('Renamed'), ref('Edited'), version === 1 ? '' : getAtt('Kept', NAME)]],
    }),
  }),
  ids: () => ['Renamed', 'Edited', 'Kept', 'Pointer'],
  holds: (version) => [`renamed${version}`, `edited${version}`],
  last: ['Pointer'],
  options: { cloudFormationFallback: true },
};

function lifeOf(label: string, { resources, ids, holds, last, options }: App): Scenario[] {
  const deployOf = ({ stackName }: Names, Resources: object) =>
    endingIn('SUCCEEDED', deploy(stackName, Resources), options);
  const first = (names: Names) => deployOf(names, resources(names, 1));
  const second = (names: Names) => deployOf(names, resources(names, 2));
  const bad = (names: Names) => {
    const Bad = failing(...last);
    // Stacks that create the same subscription at once would stand in each other's way.
    Object.assign(Bad.Properties, { Endpoint: `not-a-number-${names.stackName}` });
    return deployOf(names, { ...resources(names, 2), Bad });
  };
  const at = (version: Version) => ({ leaves: ids(version), holds: holds(version) });
  const before = (names: Names) => [first(names)];
  return [
    { name: `${label}-create`, command: first, ...at(1) },
    { name: `${label}-update`, before, command: second, ...at(2) },
    {
      name: `${label}-failure`,
      before,
      command: (names) => endingIn('RESOURCE_FAILED', bad(names)),
      restores: true,
      ...at(1),
    },
    {
      name: `${label}-rollback`,
      before: (names) => [first(names), endingIn('RESOURCE_FAILED', bad(names), { noRollback: true })],
      command: ({ stackName }) => ({ machine: 'rollback', input: { stackName }, ends: 'SUCCEEDED' }),
      endsWhenDone: 'NOTHING_TO_ROLL_BACK',
      restores: true,
      ...at(1),
    },
    { name: `${label}-destroy`, before, command: destroy, endsWhenDone: 'STACK_NOT_FOUND', leaves: [] },
  ];
}

/** Always exports `Kept`, and one other name. */
function producer({ stackName }: Names, other: 'Old' | 'New'): Command {
  const output = (name: string, Value: unknown) => ({ Value, Export: { Name: `${stackName}-${name}` } });
  const Outputs = { Kept: output('Kept', 'kept'), [other]: output(other, getAtt('Source', 'Value')) };
  return deploy(stackName, { Source: parameter(other) }, Outputs);
}

const consumerOf = ({ stackName }: Names) => ({ stackName: `${stackName}Consumer` });

function consumer(names: Names, exported: string): Command {
  const value = { 'Fn::Join': ['-', ['imported', { 'Fn::ImportValue': `${names.stackName}-${exported}` }]] };
  return deploy(consumerOf(names).stackName, { Imported: parameter(value) });
}

const EXPORTS: Scenario[] = [
  {
    name: 'export-producer',
    before: (names) => [producer(names, 'Old'), consumer(names, 'Kept')],
    command: (names) => producer(names, 'New'),
    leaves: ['Source', 'Imported'],
    holds: ['New', 'imported-kept'],
    after: (names) => [
      endingIn('EXPORT_IN_USE', destroy(names)),
      endingIn('EXPORT_NOT_FOUND', consumer(names, 'Old')),
      consumer(names, 'New'),
    ],
  },
  {
    name: 'export-consumer',
    before: (names) => [producer(names, 'Old'), consumer(names, 'Kept')],
    command: (names) => consumer(names, 'Old'),
    leaves: ['Source', 'Imported'],
    holds: ['imported-Old'],
    after: (names) => [endingIn('EXPORT_IN_USE', producer(names, 'New')), destroy(consumerOf(names)), destroy(names)],
  },
];

/** Its values are large, so the checkpoint is first written whole, then as deltas, and then whole again. */
const DELTAS: Scenario = {
  name: 'deltas',
  command({ stackName }) {
    const link = (index: number) =>
      parameter(`${index}`.repeat(4_000), {}, index > 1 ? { DependsOn: `P${index - 1}` } : {});
    return deploy(stackName, { P1: link(1), P2: link(2), P3: link(3), P4: link(4), P5: link(5) });
  },
  shows(calls) {
    const rounds = calls.filter(({ operation, resource }) => operation === 's3:PutObject' && /rounds/.test(resource));
    const sizes = rounds.slice(1).map(({ bytesIn }) => bytesIn);
    const delta = sizes.findIndex((size, index) => size < sizes[index - 1]);
    return delta > 0 && sizes.slice(delta).some((size) => size > sizes[delta - 1]);
  },
  leaves: ['P1', 'P2', 'P3', 'P4', 'P5'],
};

const [PLAIN_CREATE, ...PLAIN_REST] = lifeOf('plain', PLAIN);

export const SCENARIOS: Scenario[] = [
  PLAIN_CREATE,
  ...PLAIN_REST,
  ...lifeOf('nested', NESTED),
  // `rollback` makes the same calls to CloudFormation as a failed deploy does.
  ...lifeOf('fallback', FALLBACK).filter(({ name }) => name !== 'fallback-rollback'),
  ...EXPORTS,
  ...OVERLAPS,
  ...MOVES,
  ...LIVE,
  DELTAS,
  TAKE_OVER,
  TO_CLOUDFORMATION,
  // One poll more moves a run's last calls beyond those that were counted. Here they are counted by themselves.
  { ...PLAIN_CREATE, name: 'clean-up', onlyCleanUp: true },
];
