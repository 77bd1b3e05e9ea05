import { RDS } from '@aws-sdk/client-rds';
import { DescribeSecretCommand, GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Case } from '../../harness/case';

const GenerateSecretString = {
  SecretStringTemplate: '{"user":"app"}',
  GenerateStringKey: 'password',
  PasswordLength: 12,
  ExcludePunctuation: true,
};
const rules = {
  ExcludeCharacters: 'abc',
  ExcludeLowercase: true,
  ExcludeNumbers: true,
  ExcludeUppercase: false,
  IncludeSpace: true,
  RequireEachIncludedType: false,
};

const secret: Case = {
  type: 'AWS::SecretsManager::Secret',
  physicalId: /^arn:aws:secretsmanager:us-east-1:123456789012:secret:case\d+-\w{6}$/,
  inert: { 'GenerateSecretString.SecretStringTemplate': 'No made-up value is JSON. The stage shows that it is used.' },
  arrange: ({ name: Name, client }) => ({
    async observe({ physicalId: SecretId }) {
      const secrets = client(SecretsManagerClient);
      const { Description, Tags = [] } = await secrets.send(new DescribeSecretCommand({ SecretId }));
      const { SecretString } = await secrets.send(new GetSecretValueCommand({ SecretId }));
      return { Description, Tags, SecretString };
    },
    created: {
      properties: { Name, Description: 'One', GenerateSecretString, Tags: [{ Key: 'team', Value: 'a' }] },
      live: {
        Description: 'One',
        SecretString: expect.stringMatching(/^{"user":"app","password":"\w{12}"}$/),
        Tags: [{ Key: 'team', Value: 'a' }],
      },
    },
    updated: {
      properties: { Name, Description: 'Two', SecretString: 'given', Tags: [{ Key: 'env', Value: 'b' }] },
      live: { Description: 'Two', SecretString: 'given', Tags: [{ Key: 'env', Value: 'b' }] },
    },
    reduced: { properties: { Name }, live: { SecretString: 'given', Tags: [] } },
    variants: [{ Name, KmsKeyId: 'alias/key', GenerateSecretString: rules }],
  }),
};

const targetAttachment: Case = {
  type: 'AWS::SecretsManager::SecretTargetAttachment',
  neverChecked: "it is part of the secret's value",
  physicalId: secret.physicalId,
  notOnAws: 'a database is billed by the hour, and takes many minutes to create',
  async arrange({ name, client, make }) {
    const login = { username: 'owner', password: 'first-password' };
    const { physicalId: SecretId } = await make(secret.type, { Name: name, SecretString: JSON.stringify(login) });
    const master = { MasterUsername: login.username, MasterUserPassword: login.password };
    const { DBCluster: cluster } = await client(RDS).createDBCluster({
      ...master,
      DBClusterIdentifier: name,
      Engine: 'aurora-postgresql',
      DatabaseName: 'shop',
    });
    const { DBInstance: instance } = await client(RDS).createDBInstance({
      ...master,
      DBInstanceIdentifier: name,
      Engine: 'mysql',
      DBInstanceClass: 'db.t4g.micro',
      AllocatedStorage: 20,
    });
    return {
      async observe() {
        const { SecretString } = await client(SecretsManagerClient).send(new GetSecretValueCommand({ SecretId }));
        return SecretString === JSON.stringify(login) ? undefined : JSON.parse(SecretString);
      },
      created: {
        properties: { SecretId, TargetType: 'AWS::RDS::DBCluster', TargetId: name },
        live: {
          ...login,
          engine: 'postgres',
          host: cluster.Endpoint,
          port: 5432,
          dbname: 'shop',
          dbClusterIdentifier: name,
        },
      },
      updated: {
        properties: { SecretId, TargetType: 'AWS::RDS::DBInstance', TargetId: name },
        live: {
          ...login,
          engine: 'mysql',
          host: instance.Endpoint.Address,
          port: 3306,
          dbname: undefined,
          dbClusterIdentifier: undefined,
          dbInstanceIdentifier: name,
        },
      },
      offlineReplies: {
        DescribeDBClusters: ({ DBClusterIdentifier }) => ({ DBClusters: [{ ...cluster, DBClusterIdentifier }] }),
      },
    };
  },
};

export const cases = [secret, targetAttachment];
