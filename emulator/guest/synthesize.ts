// Prints the templates of the control plane and its targets. The arguments are a folder to work in and its properties.
import { App, type Stack } from 'aws-cdk-lib';
import { uniqBy } from 'es-toolkit/array';
import { parseEnvironments } from '../../infra/environments';
import { DEFAULT_PREFIX } from '../../infra/names';
import type { ControlPlaneProps } from '../../infra/props';
import { ControlPlaneStack } from '../../infra/stack';
import { targetRolesStack, targetStorageStack } from '../../infra/targets/stacks';
import { ENVIRONMENT } from '../shared/account';

const [outdir, plane = '{}'] = process.argv.slice(2);
const app = new App({
  outdir,
  analyticsReporting: false,
  // With these, each function's metadata names the folder that its bundle was built into.
  context: { 'aws:cdk:enable-asset-metadata': true, 'aws:cdk:disable-asset-staging': true },
});
const env = { account: ENVIRONMENT.account, region: ENVIRONMENT.region };
const props: ControlPlaneProps = JSON.parse(plane);
const { prefix = DEFAULT_PREFIX, environments = [] } = props;
const stack = new ControlPlaneStack(app, 'Cdkplane', { env, plane: props });
const places = parseEnvironments(environments, 'environments');
const targets = [
  ...uniqBy(places, ({ account }) => account)
    .filter(({ account }) => account !== env.account)
    .map((place) => targetRolesStack(app, place, prefix, { trust: env.account })),
  ...places
    .filter(({ account, region }) => account !== env.account || region !== env.region)
    .map((place) => targetStorageStack(app, place, { prefix })),
];

const assembly = app.synth();
const templateOf = ({ artifactId }: Stack): unknown => assembly.getStackArtifact(artifactId).template;
const described = targets.map((target) => ({
  place: { account: target.account, region: target.region },
  stackName: target.stackName,
  template: templateOf(target),
}));
process.stdout.write(JSON.stringify({ plane: templateOf(stack), targets: described }));
