import { Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';

// AWS's ReadOnlyAccess also reads objects, items, messages and logs, and gains such actions over time. This policy
// names what it allows instead. A resource of any other service is reported as unchecked.

const WITHOUT_GET = 'Describe* List*';

/** By service, the actions that describe resources. `Get*` stands only where no such action returns data. */
const DESCRIPTIONS: Record<string, string> = {
  acm: WITHOUT_GET,
  apigateway: 'GET',
  appconfig: 'GetApplication GetConfigurationProfile GetDeployment* GetE* List*',
  'application-autoscaling': WITHOUT_GET,
  apprunner: WITHOUT_GET,
  appsync: 'Get* List*',
  athena: 'GetDataCatalog GetNamedQuery GetPreparedStatement GetWorkGroup ListTagsForResource',
  autoscaling: 'Describe*',
  backup: 'Describe* GetBackup* ListTags',
  batch: WITHOUT_GET,
  budgets: 'Describe* ListTagsForResource ViewBudget',
  cloudformation: 'DescribeType GetResource',
  cloudfront: 'Describe* Get* List*',
  cloudtrail: 'DescribeTrails GetEventSelectors GetInsightSelectors GetTrail* ListTags',
  cloudwatch: 'Describe* GetDashboard GetMetricStream List*',
  codebuild: 'BatchGetFleets BatchGetProjects BatchGetReportGroups',
  codedeploy: 'Get* List*',
  codepipeline: 'GetPipeline ListTagsForResource',
  'cognito-identity': 'DescribeIdentityPool GetIdentityPoolRoles ListTagsForResource',
  'cognito-idp': 'Describe* GetGroup GetUICustomization GetUserPoolMfaConfig ListTagsForResource',
  config: 'Describe* ListTagsForResource',
  dynamodb: 'Describe* GetResourcePolicy List*',
  ec2: 'Describe* GetManagedPrefixList* GetTransitGateway* Search*',
  ecr: 'Describe* GetLifecyclePolicy GetRe* List*',
  ecs: WITHOUT_GET,
  eks: WITHOUT_GET,
  elasticache: WITHOUT_GET,
  elasticfilesystem: WITHOUT_GET,
  elasticloadbalancing: 'Describe*',
  es: WITHOUT_GET,
  events: WITHOUT_GET,
  firehose: WITHOUT_GET,
  glue: 'GetCrawler GetDatabase GetJob GetSchema* GetTable GetTags GetTrigger GetWorkflow',
  iam: 'GetGroup* GetInstanceProfile GetOpenIDConnectProvider GetPolicy* GetRole* GetSAMLProvider GetUser* List*',
  kafka: WITHOUT_GET,
  kinesis: 'Describe* GetResourcePolicy List*',
  kms: 'Describe* GetKey* List*',
  lambda: 'GetAlias GetCodeSigningConfig GetEventSourceMapping GetFunction* GetLayer* Get*Policy Get*Config List*',
  logs: 'Describe* GetDataProtectionPolicy GetDelivery* GetTransformer ListTags*',
  pipes: WITHOUT_GET,
  rds: WITHOUT_GET,
  redshift: 'Describe* GetResourcePolicy',
  route53: 'Get* List*',
  route53resolver: 'Get* List*',
  // `HeadBucket`, which says whether a bucket exists and whose it is, needs `ListBucket`.
  s3: 'Get*Configuration GetAccessPoint* GetBucket* ListAllMyBuckets ListBucket ListTagsForResource',
  scheduler: 'Get* List*',
  secretsmanager: 'DescribeSecret GetResourcePolicy ListSecrets',
  servicediscovery: 'Get* List*',
  ses: 'Describe* GetConfigurationSet* GetEmailIdentity* GetEmailTemplate ListTagsForResource',
  sns: 'Get* List*',
  sqs: 'Get* List*',
  ssm: 'DescribeDocument DescribeAssociation DescribeParameters GetDocument GetParameter GetParameters ListTagsForResource',
  states: 'DescribeActivity DescribeStateMachine DescribeStateMachineAlias ListStateMachine* ListTagsForResource',
  synthetics: 'GetCanary GetGroup List*',
  wafv2: 'Get*Set Get*ACL* GetLoggingConfiguration GetRuleGroup List*',
  xray: 'GetGroup GetSamplingRules List*',
};

/** What the role that reads resources may do, at home and in a target account. */
export function readStatements(partition: string): PolicyStatement[] {
  const actions = Object.entries(DESCRIPTIONS).flatMap(([service, names]) =>
    names.split(' ').map((name) => `${service}:${name}`),
  );
  const effect = Effect.DENY;
  return [
    new PolicyStatement({ actions, resources: ['*'] }),
    // These hold even where a resource's policy, or one that the owner adds, would allow them.
    new PolicyStatement({ effect, actions: ['secretsmanager:*GetSecretValue'], resources: ['*'] }),
    // The key that AWS manages for Parameter Store lets the whole account decrypt a SecureString.
    new PolicyStatement({
      effect,
      actions: ['kms:Decrypt'],
      resources: ['*'],
      conditions: { StringLike: { 'kms:ViaService': 'ssm.*' } },
    }),
    new PolicyStatement({
      effect,
      actions: ['apigateway:GET'],
      resources: ['apikeys*', 'usageplans/*/keys*'].map((path) => `arn:${partition}:apigateway:*::/${path}`),
    }),
  ];
}
