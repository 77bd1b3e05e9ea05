import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime, RuntimeFamily } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { TargetRole } from '../functions/store/environments/names';
import { acknowledge } from './nag';
import { functionName } from './names';
import { packagePath } from './package-root';
import { Permissions } from './permissions';
import type { Storage } from './storage';

/** Every part of one control plane is built from these properties. */
export interface SharedProps {
  readonly prefix: string;
  readonly storage: Storage;
  readonly logRetention: RetentionDays;
}

interface TaskFunctionProps {
  /** This names the file in functions/handlers, and is also the end of the function's name. */
  readonly handler: string;
  /** The role that it assumes in other accounts. Without one, it calls none. */
  readonly targetRole?: TargetRole;
  readonly description: string;
  readonly timeoutSeconds: number;
  readonly memoryMb: number;
  readonly environment?: Record<string, string>;
}

/** Creates a Lambda function from a prebuilt handler. Its role starts with permission to write its logs only. */
export class TaskFunction extends Permissions {
  readonly function: LambdaFunction;
  readonly role: Role;

  constructor(parent: Construct, id: string, { prefix, storage, logRetention }: SharedProps, props: TaskFunctionProps) {
    const scope = new Construct(parent, id);
    const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    super(role);
    this.role = role;
    acknowledge(
      role,
      'IAM5',
      'No action has a wildcard. Resources have one where names are known only at run time, such as keys under a ' +
        'prefix, or where the action takes no resource.',
    );
    const { place, stateBucket, workBucket, defaultAssetStorage, environments } = storage.installation;
    const logGroup = new LogGroup(scope, 'Logs', { retention: logRetention, removalPolicy: RemovalPolicy.DESTROY });
    logGroup.grantWrite(role);
    if (props.targetRole) storage.reach.entrust(role, props.targetRole);

    this.function = new LambdaFunction(scope, 'Function', {
      functionName: functionName(prefix, props.handler),
      description: props.description,
      // An older CDK has no constant for it.
      runtime: new Runtime('nodejs24.x', RuntimeFamily.NODEJS),
      architecture: Architecture.ARM_64,
      code: Code.fromAsset(packagePath('dist/functions', props.handler)),
      handler: 'index.handler',
      role,
      logGroup,
      timeout: Duration.seconds(props.timeoutSeconds),
      memorySize: props.memoryMb,
      environment: {
        CDKPLANE_ACCOUNT: place.account,
        CDKPLANE_PARTITION: place.partition,
        CDKPLANE_URL_SUFFIX: place.urlSuffix,
        CDKPLANE_STATE_BUCKET: stateBucket,
        CDKPLANE_STATE_PREFIX: storage.stateKeys.prefix,
        CDKPLANE_WORK_BUCKET: workBucket,
        CDKPLANE_ASSET_BUCKET: defaultAssetStorage.bucket,
        CDKPLANE_ASSET_REPOSITORY: defaultAssetStorage.repository,
        CDKPLANE_PREFIX: prefix,
        ...(environments && { CDKPLANE_ENVIRONMENTS: environments.join(',') }),
        POWERTOOLS_SERVICE_NAME: prefix,
        ...props.environment,
      },
    });
    acknowledge(
      this.function,
      'L1',
      'The bundle is prebuilt and tested for Node 24, which Lambda supports until 2028.',
    );
  }
}
