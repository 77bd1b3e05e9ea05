import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '..');
/** A call of the AWS CLI, up to the end of its last line or of the backticks around it. `configure` calls no service. */
const AWS_COMMAND =
  /(?<![\w@/.:-])aws (?!configure )(?:--[a-z]|s3 |[a-z\d-]+ (?:[a-z]+-[a-z]|invoke|publish|query|scan|wait))(?:\\\n|[^\n`])*/g;

const lackingEndpoint = (text: string) =>
  (text.match(AWS_COMMAND) ?? []).filter((command) => !command.includes('--endpoint-url'));

test('a command is read across continued lines, and no further', () => {
  const text = 'aws sqs list-queues \\\n --endpoint-url x\n`aws s3 ls` or `aws rds describe-events --endpoint-url x`';
  expect(lackingEndpoint(text)).toEqual(['aws s3 ls']);
});

// Version 1 of the AWS CLI ignores AWS_ENDPOINT_URL for some services, so a user of the local cloud would call AWS.
test('every aws command in the docs and in messages passes --endpoint-url', () => {
  const files = ['docs', 'examples', 'cli', 'functions', 'infra']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, String(file))))
    .filter((file) => /\.(md|ts)$/.test(file) && !/node_modules|cdk\.out/.test(file));
  expect(files).toContain('docs/reference/local-cloud.md');
  const found = ['README.md', ...files].flatMap((file) =>
    lackingEndpoint(readFileSync(join(ROOT, file), 'utf8')).map((command) => `${file}: ${command}`),
  );
  expect(found).toEqual([]);
});
