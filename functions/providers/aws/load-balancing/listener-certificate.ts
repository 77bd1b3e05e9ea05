import {
  AddListenerCertificatesCommand,
  ElasticLoadBalancingV2Client,
  paginateDescribeListenerCertificates,
  RemoveListenerCertificatesCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import { listenerCertificateKey } from '../../../resource-types/claims/load-balancing';
import { digestOf, displaceForeign, lacking, mustStay } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { needed } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { callEach } from '../../kit/settings';
import { text } from '../../kit/values';
import { type Context, despiteLag } from './common';

const properties = { Certificates: z.array(z.object({ CertificateArn: text })), ListenerArn: text };

/** One certificate in one listener's list. */
interface Entry {
  ListenerArn: string;
  CertificateArn: string;
}

function entriesOf({ Certificates = [], ListenerArn }: Partial<PropertiesOf<typeof properties>>): Entry[] {
  return ListenerArn === undefined ? [] : Certificates.map((certificate) => ({ ...certificate, ListenerArn }));
}

const keyOf = ({ ListenerArn, CertificateArn }: Entry): string => listenerCertificateKey(ListenerArn, CertificateArn);

const requestFor = ({ ListenerArn, CertificateArn }: Entry) => ({ ListenerArn, Certificates: [{ CertificateArn }] });

/** The default certificate is listed a second time when it is also in the list. */
async function listedOn(context: Context, ListenerArn: string): Promise<(string | undefined)[]> {
  const client = context.client(ElasticLoadBalancingV2Client);
  const pages = await unlessMissing(collect(paginateDescribeListenerCertificates({ client }, { ListenerArn })));
  const listed = pages?.flatMap(({ Certificates }) => Certificates ?? []) ?? [];
  return listed.filter(({ IsDefault }) => !IsDefault).map(({ CertificateArn }) => CertificateArn);
}

const isListed = async (context: Context, { ListenerArn, CertificateArn }: Entry): Promise<boolean> =>
  (await listedOn(context, ListenerArn)).includes(CertificateArn);

/** Adding a certificate twice is no error, so a rollback must know which were there already. */
async function noteListed(context: Context, entries: Entry[]): Promise<void> {
  for (const entry of entries) {
    await displaceForeign(context, keyOf(entry), async () => (await isListed(context, entry)) || undefined);
  }
}

const add = (context: Context, entries: Entry[]): Promise<void> =>
  callEach(context, 'add', entries, (entry) =>
    despiteLag(context, context.send(new AddListenerCertificatesCommand(requestFor(entry)))),
  );

/** A certificate that has become the listener's default cannot be removed, and is the listener's from then on. */
function remove(context: Context, entries: Entry[]): Promise<void> {
  const stale = entries.filter((entry) => !mustStay(context, keyOf(entry)));
  return callEach(context, 'remove', stale, (entry) =>
    ignoreError(
      /^\w+NotFound|default certificate/i,
      context.send(new RemoveListenerCertificatesCommand(requestFor(entry))),
    ),
  );
}

export const listenerCertificate = defineProvider({
  type: 'AWS::ElasticLoadBalancingV2::ListenerCertificate',
  client: ElasticLoadBalancingV2Client,
  properties,
  attachedBy: ['ListenerArn'],
  attributes: ({ physicalId }) => ({ Id: physicalId }),

  /** Any other certificate of the listener is another resource's. */
  async describe({ properties: { Certificates: declared = [], ListenerArn } }, context) {
    if (!ListenerArn || declared.length === 0) return { ListenerArn };
    const listed = await listedOn(context, ListenerArn);
    const Certificates = declared.filter(({ CertificateArn }) => listed.includes(CertificateArn));
    return Certificates.length > 0 && { Certificates, ListenerArn };
  },
  toProperties: (live) => live,

  async create(declared, context) {
    await noteListed(context, entriesOf(declared));
    // The service has no id for a listener's certificates, and CloudFormation makes one up too.
    const physicalId = `${context.stackName}-${context.logicalId}-${digestOf(declared.ListenerArn).slice(0, 12)}`;
    return context.create({
      foundBy: 'overwrite',
      identity: { physicalId, attributes: { Id: physicalId } },
      create: () => add(context, entriesOf(declared)),
    });
  },

  async update({ properties: before }, after, context) {
    const added = lacking(entriesOf(after), entriesOf(before), keyOf);
    await noteListed(context, added);
    await add(context, added);
    await remove(context, lacking(entriesOf(before), entriesOf(after), keyOf));
  },

  delete({ properties: { Certificates, ListenerArn } }, context) {
    const recorded = {
      Certificates: needed(Certificates, 'Certificates'),
      ListenerArn: needed(ListenerArn, 'ListenerArn'),
    };
    return remove(context, entriesOf(recorded));
  },
});
