import { defineProvider } from '../../kit/define';

/**
 * Templates use a handle as a resource that does nothing, such as a target for `DependsOn`. It exists only in the
 * state. cdkplane never waits for a signal, so the URL is on a domain that cannot exist.
 */
export const waitConditionHandle = defineProvider({
  type: 'AWS::CloudFormation::WaitConditionHandle',
  properties: {},
  neverCloudControl: true,
  usualSeconds: 0,

  create(_properties, context) {
    const physicalId = `https://wait-condition-handle.invalid/${context.token}`;
    return context.create({ foundBy: 'token', create: async () => ({ physicalId, attributes: { Id: physicalId } }) });
  },
  delete: async () => {},
  exists: async () => true,
  read: async () => ({}),
  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),
});
