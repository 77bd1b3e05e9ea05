import { type CfnCondition, Fn } from 'aws-cdk-lib';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { type CfnUrl, type FunctionUrl, FunctionUrlAuthType, type IFunction } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { GC_PREFIX } from '../../functions/store/gc-reports';
import { releasesFolder } from '../../functions/store/releases';
import { hasFunctionUrls } from '../function-url-regions';
import { Permissions, under } from '../permissions';
import { PLAN_DOCUMENTS } from '../planning-grants';
import { type SharedProps, TaskFunction } from '../task-function';

/** The read-only API and web page. */
export class QueryApi extends Construct {
  readonly function: IFunction;
  readonly url?: FunctionUrl;
  /** This is the URL as text. It is empty wherever there is none. */
  readonly address: string = '';
  /** In a region-agnostic stack, the URL exists only under this condition. */
  private readonly condition?: CfnCondition;

  constructor(scope: Construct, id: string, shared: SharedProps, functionUrl?: boolean) {
    super(scope, id);
    const task = new TaskFunction(this, 'Query', shared, {
      handler: 'query',
      description: 'Serves stacks, runs, plans, releases and gc reports',
      timeoutSeconds: 30,
      memoryMb: 1_024,
    });
    const { stateBucket, stackPatterns, workBucket } = shared.storage;
    const releases = shared.storage.inEachAccount((keys) => under(releasesFolder(keys)));
    task.allowReading(stateBucket, ...stackPatterns, ...under(GC_PREFIX), ...releases);
    task.allowReading(workBucket, ...PLAN_DOCUMENTS);
    this.function = task.function;

    const wanted = functionUrl ?? hasFunctionUrls(this);
    if (!wanted) return;
    this.url = task.function.addFunctionUrl({ authType: FunctionUrlAuthType.AWS_IAM });
    this.address = this.url.url;
    if (wanted === true) return;
    this.condition = wanted;
    (this.url.node.defaultChild as CfnUrl).cfnOptions.condition = wanted;
    this.address = Fn.conditionIf(wanted.logicalId, this.url.url, '').toString();
  }

  /** Without a URL, the command line invokes the function itself. */
  grantQuerying(grantee: IGrantable): void {
    this.url?.grantInvokeUrl(grantee);
    if (!this.url || this.condition)
      new Permissions(grantee).allow(['lambda:InvokeFunction'], [this.function.functionArn]);
  }
}
