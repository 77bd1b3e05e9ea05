import { Stack } from 'aws-cdk-lib';
import type { IManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { WORK_FOLDERS } from '../../functions/store/keys';
import { acknowledge } from '../nag';
import { Permissions, under } from '../permissions';
import { type SharedProps, TaskFunction } from '../task-function';
import { readStatements } from './read-policy';

/** The Read function. It writes nothing but its log, and only the control plane's own functions may invoke it. */
export class Reader extends TaskFunction {
  constructor(scope: Construct, id: string, shared: SharedProps, policies: readonly IManagedPolicy[] = []) {
    super(scope, id, shared, {
      handler: 'read',
      targetRole: 'read',
      description: 'Compares live resources with their properties, and changes nothing',
      timeoutSeconds: 90,
      memoryMb: 1_024,
    });
    for (const statement of readStatements(Stack.of(scope).partition)) this.role.addToPrincipalPolicy(statement);
    for (const policy of policies) this.role.addManagedPolicy(policy);
    acknowledge(
      this.role,
      'IAM5',
      'Any resource may be in a stack. The actions with a wildcard only describe resources.',
    );
    this.allowReading(shared.storage.workBucket, ...under(WORK_FOLDERS.cache));
    this.allow(['kms:Decrypt'], [shared.storage.sealingKey.keyArn]);
  }

  grantInvoke(...callers: IFunction[]): void {
    for (const caller of callers) new Permissions(caller).allow(['lambda:InvokeFunction'], [this.function.functionArn]);
  }
}
