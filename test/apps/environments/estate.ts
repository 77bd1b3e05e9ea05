// An app that spans three environments. Writes an assembly for each release into the folder that it is given.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type App, CfnOutput, Stack, Stage } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { CfnSubscription } from 'aws-cdk-lib/aws-sns';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

const [HOME, PROD] = ['123456789012', '222222222222'];

/** Each has code of its own, and answers with its stack's path and the release. */
function addFunction(stack: Stack, release: string, environment = {}) {
  const answer = `${stack.node.path} ${release}`;
  const folder = join(process.argv[2], 'code', answer);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'index.js'), `exports.handler = async () => ${JSON.stringify(answer)};`);
  const code = Code.fromAsset(folder);
  const handler = new LambdaFunction(stack, 'Handler', {
    runtime: Runtime.NODEJS_LATEST,
    handler: 'index.handler',
    code,
    environment,
  });
  new CfnOutput(stack, 'FunctionName', { value: handler.functionName });
}

function addShop(app: App, stageName: string, account: string, release: string) {
  const stage = new Stage(app, stageName, { env: { account, region: 'eu-west-1' } });
  const stack = new Stack(stage, 'Shop', { stackName: 'Shop' });
  new Queue(stack, 'Orders', { queueName: 'orders' });
  addFunction(stack, release);
  return stack;
}

for (const release of ['first', 'second', 'broken']) {
  synthesize(release, RECOMMENDED_FLAGS, (app) => {
    const inRegion = (region: string) => ({ env: { account: HOME, region }, crossRegionReferences: true });
    const certificates = new Stack(app, 'Certificates', inRegion('us-east-1'));
    const { certificateArn } = new Certificate(certificates, 'Site', { domainName: 'example.com' });
    addFunction(certificates, release);
    addFunction(new Stack(app, 'Site', inRegion('eu-west-1')), release, { CERTIFICATE: certificateArn });

    addShop(app, 'Dev', HOME, release);
    const prod = addShop(app, 'Prod', PROD, release);
    if (release !== 'broken') return;
    const bad = new CfnSubscription(prod, 'Bad', {
      protocol: 'sms',
      endpoint: 'none',
      topicArn: `arn:aws:sns:eu-west-1:${PROD}:none`,
    });
    bad.node.addDependency(prod.node.findChild('Handler'));
  });
}
