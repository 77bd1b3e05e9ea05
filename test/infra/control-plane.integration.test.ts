import validateDefinition from 'asl-validator';
import { App, Duration, Stack, Validations } from 'aws-cdk-lib';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { AccountRootPrincipal, ManagedPolicy, PolicyStatement, Role } from 'aws-cdk-lib/aws-iam';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { AwsSolutionsChecks } from 'cdk-nag';
import { tasksOf } from '../../emulator/states/definition';
import { ControlPlane } from '../../infra';
import { outsideSubset } from './subset';
import { bucketName, HERE, simulate, synthesize } from './synthesized';

const FUNCTIONS = ['plan', 'advance', 'publish', 'provision', 'preview', 'read', 'drift', 'gc', 'query', 'export'];
const MACHINES = ['run', 'deploy', 'destroy', 'rollback', 'recover', 'export', 'plan', 'drift', 'gc'];
const KEY = `arn:aws:kms:${HERE}:key/1234abcd-12ab-34cd-56ef-1234567890ab`;
const REPOSITORY = `arn:aws:ecr:${HERE}:repository/cdkplane-container-assets-123456789012-us-east-1`;
const STATE_FILE = 'cdkd/Shop/us-east-1/state.json';

const s3 = (kind, key = '') => `arn:aws:s3:::${bucketName(kind)}${key && `/${key}`}`;
const machine = (name) => `arn:aws:states:${HERE}:stateMachine:cdkplane-${name}`;
const execution = (name) => `arn:aws:states:${HERE}:execution:cdkplane-${name}:1`;
const findings = (scope) =>
  new AwsSolutionsChecks().validateScope(scope).violations.map(({ ruleName }) => ruleName.replace('AwsSolutions-', ''));

let plane: ControlPlane;
const standard = synthesize(undefined, (made, stack) => {
  plane = made;
  plane.grantDeploy(new Role(stack, 'Deployer', { assumedBy: new AccountRootPrincipal() }));
  plane.grantRead(new Role(stack, 'Reader', { assumedBy: new AccountRootPrincipal() }));
  plane.grantPlan(new Role(stack, 'Planner', { assumedBy: new AccountRootPrincipal() }));
});
const { propertiesOf, template } = standard;
let may: Awaited<ReturnType<typeof simulate>>;

function definitionOf(name) {
  const found = propertiesOf('StepFunctions::StateMachine').find((one) => one.StateMachineName === `cdkplane-${name}`);
  return JSON.parse(found.DefinitionString);
}

async function whoMay(action, resource = '*', roles = FUNCTIONS) {
  const verdicts = await Promise.all(roles.map((role) => may(role, action, resource)));
  return roles.filter((_, index) => verdicts[index]);
}

beforeAll(async () => {
  may = await simulate(standard);
});

describe('the stack', () => {
  test.each(MACHINES)('%s is valid, and keeps to what the local interpreter runs as AWS does', (name) => {
    const definition = definitionOf(name);
    expect(outsideSubset(definition)).toEqual([]);
    // Last, because it writes defaults into the definition.
    expect(validateDefinition(definition).errors).toEqual([]);
  });

  test.each(MACHINES)('%s tries a throttled function again, unless it does not wait for the answer', (name) => {
    const givingUp = tasksOf(definitionOf(name))
      .filter(([, { Parameters }]) => Parameters.FunctionName && Parameters.InvocationType !== 'Event')
      .filter(([, { Retry }]) => !Retry?.[0].ErrorEquals.includes('Lambda.TooManyRequestsException'));
    expect(givingUp.map(([state]) => state)).toEqual([]);
  });

  test('those are all of its state machines', () => {
    expect(propertiesOf('StepFunctions::StateMachine')).toHaveLength(MACHINES.length);
  });

  test('each function runs on nodejs24.x and arm64, with a role of its own', () => {
    const functions = propertiesOf('Lambda::Function');
    expect(functions).toMatchObject(FUNCTIONS.map(() => ({ Runtime: 'nodejs24.x', Architectures: ['arm64'] })));
    expect(new Set(functions.map(({ Role }) => Role)).size).toBe(FUNCTIONS.length);
  });

  test('an upgrade replaces a function before those that write messages to it', () => {
    const handlerOf = (id) => template.Resources[id].Properties.FunctionName?.replace('cdkplane-', '') ?? [];
    const waitsOf = (handler) =>
      Object.entries(template.Resources)
        .find(([id]) => handlerOf(id) === handler)[1]
        .DependsOn.flatMap(handlerOf);
    expect(['preview', 'plan', 'advance'].map(waitsOf)).toEqual([['plan'], ['advance'], ['provision', 'publish']]);
  });

  test('the function URL takes only signed requests, and no resource policy opens it', () => {
    expect(propertiesOf('Lambda::Url')).toMatchObject([{ AuthType: 'AWS_IAM' }]);
    expect(propertiesOf('Lambda::Permission')).toEqual([]);
  });

  test.each(['state', 'work', 'assets'])('the %s bucket is private, encrypted and TLS-only', (kind) => {
    const bucket = propertiesOf('S3::Bucket').find(({ BucketName }) => BucketName === bucketName(kind));
    expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    expect(JSON.stringify(bucket.BucketEncryption)).toContain('"SSEAlgorithm":"AES256"');
    const [id] = Object.entries(template.Resources).find(([, one]) => one.Properties.BucketName === bucketName(kind));
    const arn = { 'Fn::GetAtt': [id, 'Arn'] };
    const policy = Object.values(template.Resources).find((one) => one.Properties.Bucket?.Ref === id).Properties;
    expect(policy.PolicyDocument.Statement).toEqual([
      {
        Effect: 'Deny',
        Principal: { AWS: '*' },
        Action: 's3:*',
        Resource: [arn, { 'Fn::Join': ['', [arn, '/*']] }],
        Condition: { Bool: { 'aws:SecureTransport': 'false' } },
      },
    ]);
  });

  test('uninstalling keeps the buckets with their policies, the repository and the key, and nothing else', () => {
    const kept = Object.values(template.Resources).filter(({ DeletionPolicy }) => DeletionPolicy?.startsWith('Retain'));
    expect(kept).toMatchObject(
      kept.map(() => ({ DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' })),
    );
    const bucket = ['AWS::S3::Bucket', 'AWS::S3::BucketPolicy'];
    expect(kept.map(({ Type }) => Type).sort()).toEqual(
      [...bucket, ...bucket, ...bucket, 'AWS::ECR::Repository', 'AWS::KMS::Key', 'AWS::KMS::Alias'].sort(),
    );
  });

  test("cdk-nag's AWS Solutions pack finds nothing, and the reasons do not cover a user's own resources", () => {
    expect(findings(plane)).toEqual([]);
    const stack = new Stack(new App(), 'Mine');
    new ControlPlane(stack, 'Plane');
    expect(findings(stack)).toEqual([]);
    new Bucket(stack, 'Mine', { enforceSSL: true });
    expect(findings(stack)).toEqual(['S1']);
  });

  test('each rule that is acknowledged has a reason, and would be a finding without it', () => {
    const stack = new Stack(new App(), 'Mine');
    new ControlPlane(stack, 'Plane');
    const entries = stack.node
      .findAll()
      .flatMap(({ node }) => node.metadata)
      .filter(
        ({ type, data }) => type === Validations.ACKNOWLEDGED_RULES_METADATA_KEY && /AwsSol/.test(Object.keys(data)),
      );
    const reasons = entries.flatMap(({ data }) => Object.entries(data));
    for (const { data } of entries) for (const id of Object.keys(data)) delete data[id];
    expect(reasons.filter(([, reason]) => reason.length < 40)).toEqual([]);
    expect(new Set(findings(stack).map((id) => id.replace(/\[.*/, '')))).toEqual(
      new Set(reasons.map(([id]) => id.replace(/.*AwsSolutions-/, ''))),
    );
  });
});

describe('the roles', () => {
  test('only Provision has a managed policy, and only Read, and Export through CloudFormation, have a wildcard in an action', () => {
    const broad = standard.resources.ofType('AWS::IAM::Role').filter(({ properties }) => properties.ManagedPolicyArns);
    const provision = propertiesOf('Lambda::Function').find(({ FunctionName }) => FunctionName.endsWith('provision'));
    expect(broad).toMatchObject([
      { arn: provision.Role, properties: { ManagedPolicyArns: ['arn:aws:iam::aws:policy/AdministratorAccess'] } },
    ]);
    const actions = standard.resources
      .ofType('AWS::IAM::Policy')
      .filter(({ name }) => !name.startsWith('PlaneReadRole'))
      .flatMap(({ properties }) => properties.PolicyDocument.Statement)
      .filter(({ Action, Condition }) => Action !== '*' || !JSON.stringify(Condition ?? {}).includes('aws:CalledVia'))
      .flatMap(({ Action }) => Action);
    expect(actions).toContain('s3:GetObject');
    expect(actions.filter((action) => action.includes('*'))).toEqual([]);
  });

  // Provision is judged here by what it has beside its provisioning policies.
  test.each([
    ['s3:PutObject', s3('state', STATE_FILE), ['plan', 'advance', 'export']],
    ['s3:DeleteObject', s3('state', STATE_FILE), ['plan', 'advance', 'export']],
    ['s3:DeleteObjectVersion', s3('state', STATE_FILE), []],
    ['s3:DeleteObject', s3('state', 'cdkd-bootstrap/us-east-1.json'), []],
    ['s3:DeleteObject', s3('state', 'custom-resource-responses/cdkd-1.json'), ['provision', 'gc']],
    ['s3:GetObject', s3('state', STATE_FILE), ['plan', 'advance', 'preview', 'drift', 'gc', 'query', 'export']],
    ['s3:PutObject', s3('assets', 'a.zip'), ['publish']],
    ['s3:DeleteObject', s3('assets', 'a.zip'), ['gc']],
    ['s3:GetObject', s3('assets', 'a.zip'), ['plan', 'publish', 'provision', 'preview']],
    ['s3:PutObject', s3('work', 'plans/1/plan.json'), ['plan', 'preview']],
    ['s3:PutObject', s3('work', 'plans/1/applied.json'), ['plan']],
    ['s3:GetObject', s3('work', 'plans/1/apply.json'), ['plan', 'publish']],
    [
      's3:PutObject',
      s3('work', 'cache/schemas/us-east-1/AWS-SQS-Queue.json'),
      ['plan', 'advance', 'provision', 'export'],
    ],
    ['s3:PutObject', s3('work', 'requests/1/Shop.json'), ['plan']],
    ['s3:PutObject', s3('state', 'cdkd-bootstrap/us-east-1.json'), ['plan']],
    ['s3:PutObject', s3('state', 'cdkplane/pins/us-east-1/plan-1.json'), ['plan', 'advance', 'preview']],
    ['s3:PutObject', s3('state', 'cdkplane/pins/us-east-1/cli-1.json'), ['plan', 'advance']],
    ['s3:PutObject', s3('state', 'cdkplane/releases/cdkd/Shop/us-east-1/1.json'), ['plan', 'advance']],
    ['s3:GetObject', s3('state', 'cdkplane/release-sources/cdkd/1.json'), ['plan', 'advance', 'preview', 'export']],
    ['cloudformation:DescribeStacks', `arn:aws:cloudformation:${HERE}:stack/Shop/2`, ['plan', 'preview', 'export']],
    [
      'cloudformation:DescribeStacks',
      `arn:aws:cloudformation:${HERE}:stack/cdkplane-helper-1/2`,
      ['plan', 'provision', 'export'],
    ],
    ['s3:PutObject', s3('work', 'runs/1/rounds/0000001.jsonl'), ['plan', 'advance']],
    ['s3:PutObject', s3('work', 'gc/last-scan/1.jsonl'), ['gc']],
    ['s3:GetObjectVersion', 'arn:aws:s3:::releases/shop.zip', ['plan', 'publish']],
    ['s3:GetObjectVersion', 'arn:aws:s3:::releases/shop.yaml', ['plan']],
    ['s3:GetObject', 'arn:aws:s3:::releases/customers.csv', []],
    ['s3:PutObject', 'arn:aws:s3:::releases/shop.zip', []],
    ['s3:PutBucketPolicy', s3('state'), []],
    ['ecr:BatchDeleteImage', REPOSITORY, ['gc']],
    ['ecr:BatchDeleteImage', `arn:aws:ecr:${HERE}:repository/mine`, []],
    ['states:DescribeExecution', execution('deploy'), ['plan']],
    ['states:DescribeExecution', execution('other-deploy'), []],
    ['states:StartExecution', machine('deploy'), []],
    ['lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-provision`, ['plan']],
    ['lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-advance`, ['plan']],
    ['lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-gc`, []],
    ['lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-read`, ['plan', 'preview', 'drift']],
    ['s3:PutObject', s3('state', 'cdkd/Shop/us-east-1/drift.json'), ['plan', 'advance', 'drift', 'export']],
    [
      'cloudformation:CreateChangeSet',
      `arn:aws:cloudformation:${HERE}:stack/cdkplane-transform-1/2`,
      ['plan', 'export'],
    ],
    ['cloudformation:ExecuteChangeSet', `arn:aws:cloudformation:${HERE}:stack/cdkplane-transform-1/2`, ['export']],
    ['cloudformation:CreateChangeSet', `arn:aws:cloudformation:${HERE}:stack/Shop/2`, ['export']],
    ['cloudformation:DeleteStack', `arn:aws:cloudformation:${HERE}:stack/Shop/2`, ['export']],
    ['iam:PassRole', 'arn:aws:iam::123456789012:role/admin', []],
    ['secretsmanager:GetSecretValue', `arn:aws:secretsmanager:${HERE}:secret:db-AbCdEf`, []],
  ])('%s on %s is for %j', async (action, resource, allowed) => {
    expect(await whoMay(action, resource)).toEqual(allowed);
  });

  test('only the functions that handle properties can open sealed values', async () => {
    const [{ arn }] = standard.resources.ofType('AWS::KMS::Key');
    expect(await whoMay('kms:Decrypt', arn)).toEqual(['plan', 'advance', 'provision', 'preview', 'read', 'export']);
    expect(await whoMay('kms:Decrypt', KEY)).toEqual([]);
  });

  test('Plan, Advance, Drift and Export may put events on the default bus, in the name of cdkplane only', async () => {
    const mayPut = (role, bus, source) =>
      may(role, 'events:PutEvents', `arn:aws:events:${HERE}:event-bus/${bus}`, { 'events:source': source });
    const verdicts = await Promise.all(FUNCTIONS.map((role) => mayPut(role, 'default', 'cdkplane')));
    expect(FUNCTIONS.filter((_, index) => verdicts[index])).toEqual(['plan', 'advance', 'drift', 'export']);
    expect([await mayPut('plan', 'default', 'shop'), await mayPut('plan', 'mine', 'cdkplane')]).toEqual([false, false]);
  });

  test('all that Preview may change is a plan, its pin and its log', () => {
    const [{ properties }] = standard.resources
      .ofType('AWS::IAM::Policy')
      .filter(({ name }) => name.includes('PreviewTask'));
    const changing = properties.PolicyDocument.Statement.filter(({ Action }) =>
      [Action].flat().some((action) => !/:(Get|List|Describe|Decrypt|GenerateDataKey)|^logs:/.test(action)),
    );
    expect(changing.flatMap(({ Resource }) => Resource).sort()).toEqual([
      `arn:aws:lambda:${HERE}:function:cdkplane-read`,
      s3('state', 'cdkplane/pins/*/plan-*'),
      ...['apply.json', 'assets.zip', 'plan.json'].map((file) => s3('work', `plans/*/${file}`)),
    ]);
  });

  test('query can only read, and write its log', () => {
    const [{ properties }] = standard.resources.ofType('AWS::IAM::Policy').filter(({ name }) => name.includes('Query'));
    expect(new Set(properties.PolicyDocument.Statement.flatMap(({ Action }) => Action))).toEqual(
      new Set(['logs:CreateLogStream', 'logs:PutLogEvents', 's3:ListBucket', 's3:GetObject']),
    );
  });

  test.each(['deploy', 'destroy', 'rollback', 'recover'])('%s can start, watch and stop `run`', async (name) => {
    const role = `Plane${name}machineRole`;
    const rule = `arn:aws:events:${HERE}:rule/StepFunctionsGetEventsForStepFunctionsExecutionRule`;
    expect(await may(role, 'states:StartExecution', machine('run'))).toBe(true);
    for (const action of ['DescribeExecution', 'StopExecution']) {
      expect(await may(role, `states:${action}`, execution('run'))).toBe(true);
    }
    for (const action of ['PutRule', 'PutTargets', 'DescribeRule']) {
      expect(await may(role, `events:${action}`, rule)).toBe(true);
    }
    expect(await may(role, 'lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-provision`)).toBe(
      name !== 'recover',
    );
  });

  test('each schedule and rule has a role that trusts its service, and can start its target and no deploy', async () => {
    const targets = [
      ...propertiesOf('Scheduler::Schedule').map(({ Target }) => ({ ...Target, service: 'scheduler' })),
      ...propertiesOf('Events::Rule').map(({ Targets }) => ({ ...Targets[0], service: 'events' })),
    ];
    expect(targets.map(({ Arn }) => Arn)).toEqual([machine('recover'), machine('gc'), machine('recover')]);
    for (const { Arn, RoleArn, service } of targets) {
      const { name, properties } = standard.resources.ofType('AWS::IAM::Role').find(({ arn }) => arn === RoleArn);
      expect(properties.AssumeRolePolicyDocument.Statement).toMatchObject([
        { Principal: { Service: `${service}.amazonaws.com` } },
      ]);
      expect(await may(name, 'states:StartExecution', Arn)).toBe(true);
      expect(await may(name, 'states:StartExecution', machine('deploy'))).toBe(false);
    }
  });
});

describe('the grants', () => {
  const all = ['Deployer', 'Reader', 'Planner'];
  const [readers, planners, deployer, nobody] = [['Deployer', 'Reader'], ['Deployer', 'Planner'], ['Deployer'], []];

  test.each([
    ['ssm:GetParameter', `arn:aws:ssm:${HERE}:parameter/cdkplane/installation`, all],
    ['s3:GetObject', s3('work', 'plans/1/plan.json'), all],
    ['s3:GetObject', s3('work', 'plans/1/applied.json'), readers],
    ['s3:ListBucket', s3('work'), readers],
    ['states:StartExecution', machine('plan'), planners],
    ['states:DescribeExecution', execution('plan'), planners],
    ['s3:PutObject', s3('work', 'uploads/plans/1/assembly.zip'), planners],
    ['states:DescribeExecution', execution('deploy'), deployer],
    ['s3:PutObject', s3('work', 'uploads/status/1/result.json'), deployer],
    ['s3:PutObject', s3('state', 'cdkd-bootstrap/us-east-1.json'), deployer],
    ['states:ListExecutions', machine('plan'), nobody],
    ['s3:GetObject', s3('work', 'uploads/plans/1/assembly.zip'), nobody],
    ['s3:GetObject', s3('work', 'plans/1/apply.json'), nobody],
    ['s3:PutObject', s3('work', 'plans/1/plan.json'), nobody],
    ['s3:PutObject', s3('state', 'cdkplane/pins/us-east-1/plan-1.json'), nobody],
    ['s3:ListBucket', s3('state'), readers],
    ['s3:GetObject', s3('state', STATE_FILE), readers],
    ['lambda:InvokeFunctionUrl', `arn:aws:lambda:${HERE}:function:cdkplane-query`, readers],
    ['states:StartExecution', machine('deploy'), deployer],
    ['states:StartExecution', machine('destroy'), deployer],
    ['states:StartExecution', machine('rollback'), deployer],
    ['states:StartExecution', machine('recover'), deployer],
    ['states:DescribeExecution', execution('rollback'), deployer],
    ['states:DescribeExecution', execution('recover'), deployer],
    ['s3:PutObject', s3('work', 'cancels/execution-1'), deployer],
    ['s3:PutObject', s3('work', 'uploads/1/assembly.zip'), deployer],
    ['s3:PutObject', s3('work', 'cancels/1'), deployer],
    ['s3:GetObject', s3('work', 'outcomes/output-1.json'), deployer],
    ['s3:PutObject', s3('assets', 'a.zip'), deployer],
    ['s3:PutObject', s3('state', 'cdkplane/pins/us-east-1/cli-1.json'), deployer],
    ['s3:GetObject', s3('state', 'cdkplane/announcements/us-east-1/1.json'), deployer],
    ['ecr:GetAuthorizationToken', '*', deployer],
    ['ecr:PutImage', REPOSITORY, deployer],
    ['s3:PutObject', s3('state', STATE_FILE), nobody],
    ['s3:PutObject', s3('state', 'cdkplane/pins/us-east-1/20260101T000000000Z-0123abcd.json'), nobody],
    ['s3:PutObject', s3('work', 'runs/1/rounds/0000001.jsonl'), nobody],
    ['s3:PutObject', s3('work', 'gc/last-scan/1.jsonl'), nobody],
    ['s3:DeleteObject', s3('assets', 'a.zip'), nobody],
    ['states:StartExecution', machine('run'), nobody],
    ['states:StartExecution', machine('gc'), nobody],
    ['lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-query`, nobody],
  ])('%s on %s is for %j', async (action, resource, allowed) => {
    const context = { 'lambda:FunctionUrlAuthType': 'AWS_IAM' };
    const verdicts = await Promise.all(all.map((role) => may(role, action, resource, context)));
    expect(all.filter((_, index) => verdicts[index])).toEqual(allowed);
  });

  test('without the function URL, a reader may invoke the query function itself, and no other', async () => {
    const withoutUrl = synthesize(
      () => ({ functionUrl: false }),
      (made, stack) => {
        made.grantRead(new Role(stack, 'Reader', { assumedBy: new AccountRootPrincipal() }));
        expect(() => made.api).toThrow('Platform/Plane has no function URL. Use queryFunction');
      },
    );
    expect(withoutUrl.propertiesOf('Lambda::Url')).toEqual([]);
    expect(JSON.parse(withoutUrl.propertiesOf('SSM::Parameter')[0].Value).apiUrl).toBe('');
    const mayWithoutUrl = await simulate(withoutUrl);
    const mayInvoke = (name) =>
      mayWithoutUrl('Reader', 'lambda:InvokeFunction', `arn:aws:lambda:${HERE}:function:cdkplane-${name}`);
    expect([await mayInvoke('query'), await mayInvoke('provision')]).toEqual([true, false]);
  });

  test('a reader may invoke the query function through its URL', async () => {
    const query = `arn:aws:lambda:${HERE}:function:cdkplane-query`;
    expect(await may('Reader', 'lambda:InvokeFunction', query, { 'lambda:InvokedViaFunctionUrl': 'true' })).toBe(true);
  });
});

describe('the properties', () => {
  const PREFIX = 'twenty-four-letters-long';
  const allowing = (stack, id, ...actions) =>
    new ManagedPolicy(stack, id, { statements: [new PolicyStatement({ actions, resources: ['*'] })] });
  const custom = synthesize(
    (stack) => ({
      prefix: PREFIX,
      stateBucketName: 'old-state',
      workBucketName: 'old-work',
      assetBucketName: 'old-assets',
      assetRepositoryName: 'old-images',
      sealingKeyArn: KEY,
      provisioningPolicies: [allowing(stack, 'Messaging', 'sqs:*', 'sns:*')],
      permissionsBoundary: allowing(stack, 'Boundary', 'sqs:*', 'iam:*', 's3:*', 'kms:*'),
      gc: { schedule: ScheduleExpression.rate(Duration.days(7)), olderThan: '90d' },
      logRetention: RetentionDays.ONE_WEEK,
      sliceSeconds: 5,
    }),
    (made, stack) => {
      const action = new SnsAction(Topic.fromTopicArn(stack, 'Pager', `arn:aws:sns:${HERE}:pager`));
      for (const alarm of [made.gcAlarm, made.recoveryAlarm]) alarm.addAlarmAction(action);
    },
  );
  let customMay: typeof may;
  beforeAll(async () => {
    customMay = await simulate(custom);
  });

  test('the prefix starts every name, so two control planes can share an account', () => {
    expect(custom.propertiesOf('StepFunctions::StateMachine').map((one) => one.StateMachineName)).toEqual(
      MACHINES.map((name) => `${PREFIX}-${name}`),
    );
    const names = JSON.stringify(custom.template).match(/"\w*Name":"[^"]*"/g);
    expect(names.filter((name) => name.includes('cdkplane'))).toEqual([]);
  });

  test('existing storage is not created, and is what the functions are given and may use', async () => {
    expect(['S3::Bucket', 'ECR::Repository', 'KMS::Key'].flatMap(custom.propertiesOf)).toEqual([]);
    expect(custom.propertiesOf('Lambda::Function')[0].Environment.Variables).toMatchObject({
      CDKPLANE_STATE_BUCKET: 'old-state',
      CDKPLANE_WORK_BUCKET: 'old-work',
      CDKPLANE_ASSET_BUCKET: 'old-assets',
      CDKPLANE_ASSET_REPOSITORY: 'old-images',
      CDKPLANE_SEALING_KEY: KEY,
      CDKPLANE_SLICE_SECONDS: '5',
    });
    expect(await customMay('advance', 's3:PutObject', `arn:aws:s3:::old-state/${STATE_FILE}`)).toBe(true);
    expect(await customMay('publish', 's3:PutObject', 'arn:aws:s3:::old-assets/a.zip')).toBe(true);
    expect(await customMay('gc', 'ecr:BatchDeleteImage', `arn:aws:ecr:${HERE}:repository/old-images`)).toBe(true);
  });

  // Read from the template, because the simulator drops an encryption context whose name has a colon.
  test("an existing bucket's KMS key can be used through S3, for that bucket only, and by a reader only to read", () => {
    const onState = (owner) =>
      custom.resources
        .ofType('AWS::IAM::Policy')
        .find(({ name }) => name.includes(owner))
        .properties.PolicyDocument.Statement.filter(({ Condition = {} }) =>
          JSON.stringify(Condition).includes('old-state'),
        );
    const StringLike = {
      'kms:ViaService': 's3.*.amazonaws.com',
      'kms:EncryptionContext:aws:s3:arn': ['arn:aws:s3:::old-state', 'arn:aws:s3:::old-state/*'],
    };
    const [decrypt, encrypt] = ['kms:Decrypt', 'kms:GenerateDataKey'].map((Action) => ({
      Action,
      Condition: { StringLike },
    }));
    expect(onState('Query')).toMatchObject([decrypt]);
    expect(onState('Advance')).toMatchObject([decrypt, encrypt]);
  });

  test("each role's policy stays within IAM's 10,240 characters", () => {
    const sizes = custom.propertiesOf('IAM::Policy').map(({ PolicyDocument }) => JSON.stringify(PolicyDocument).length);
    expect(Math.max(...sizes)).toBeLessThan(8_000);
  });

  test('Provision may do what both its policies and its boundary allow, and is no administrator', async () => {
    const verdicts = ['sqs:CreateQueue', 'sns:CreateTopic', 'iam:CreateRole'].map((one) => customMay('provision', one));
    expect(await Promise.all(verdicts)).toEqual([true, false, false]);
    expect(JSON.stringify(custom.template)).not.toContain('AdministratorAccess');
  });

  test('logs are kept for 90 days, or as long as is asked', () => {
    const days = (made) => made.propertiesOf('Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays);
    expect([days(standard), days(custom)]).toEqual([FUNCTIONS.map(() => 90), FUNCTIONS.map(() => 7)]);
  });

  test('gc gets its schedule', () => {
    expect(custom.propertiesOf('Scheduler::Schedule').find(({ Name }) => Name.endsWith('-gc'))).toMatchObject({
      ScheduleExpression: 'rate(7 days)',
      Target: { Input: expect.stringContaining('"olderThan":"90d"') },
    });
  });

  test('a failed recovery and a failed gc each raise an alarm that takes actions', () => {
    const alarms = Object.values(custom.template.Resources).filter(({ Type }) => Type === 'AWS::CloudWatch::Alarm');
    expect(alarms.map(({ Properties }) => Properties)).toMatchObject(
      ['recover', 'gc'].map((name) => ({
        MetricName: 'ExecutionsFailed',
        Dimensions: [{ Value: { Ref: expect.stringContaining(`${name}machine`) } }],
        Threshold: 1,
        AlarmActions: [`arn:aws:sns:${HERE}:pager`],
      })),
    );
  });

  test.each([
    [{ prefix: 'Upper' }, 'prefix "Upper"'],
    [{ prefix: `${PREFIX}r` }, '1 to 24'],
    [{ prefix: 'aws-plane' }, 'Parameter Store reserves'],
    [{ sliceSeconds: 31 }, 'from 1 to 30'],
    [{ requireApproval: [{ stacks: 'Prod*', level: 'never' }] }, 'requireApproval[0]: level'],
  ])('%j is refused', (props, message) => {
    expect(() => new ControlPlane(new Stack(), 'Plane', props)).toThrow(message);
  });
});
