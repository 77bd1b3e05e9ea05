import * as cdk from 'aws-cdk-lib';
import type { Construct } from 'constructs';

/** Records for cdk-nag why a rule of its AWS Solutions pack does not apply here. An older CDK has no way to. */
export function acknowledge(scope: Construct, rule: string, reason: string): void {
  const { Validations }: Partial<typeof cdk> = cdk;
  Validations?.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}
