import fc from 'fast-check';
import { sentence } from '../../../cli/diff/markdown-text';
import { renderDiff } from '../../../cli/diff/render';
import { change, planOf, RISKY, stackPlan, stackSaying, statement } from '../../support/plan-views';

const render = (stacks, plan = undefined) => renderDiff(stacks, { markdown: true }, { plan }).join('\n');
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const GITHUB_LIMIT = 65_536;

/** What is left of a document without its code, by CommonMark's rules for fences and spans. */
const outsideCode = (markdown: string) =>
  markdown.replace(/^(`{3,})diff\n.*?\n\1`*$/gms, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');

test('risks come first, then the tables, and the changes are folded', () => {
  const plan = planOf('ID', [RISKY], { message: 'Rename the table', expiresAt: '2026-08-20T05:15:30.123Z' });
  expect(render(plan.stacks, plan)).toMatchInlineSnapshot(`
"### cdkplane: 1 to create, 1 to update, 1 to replace, 1 to delete

> [!WARNING]
> - **DATA LOSS** in \`Shop\`: Orders (\`AWS::DynamoDB::Table\`, \`OrdersA9B6\`) is deleted with its data. Was it renamed to Sales? To keep it, deploy with \`--moves\` \`Shop/Orders=Shop/Sales\`
> - **ADMIN ACCESS** in \`Shop\`: \`Worker/Policy\` allows \`iam:*\` on \`*\` to \`AWS:\${Worker/ServiceRole}\`.
> - **DELETED FIRST** in \`Shop\`: Jobs (\`AWS::SQS::Queue\`) is deleted before its replacement is created.
> - **PUBLIC ACCESS** in \`Shop\`: Web opens \`\${Web}\` to every address, for TCP 22.
> - **PARAMETER RESET** in \`Shop\`: Size returns from \`"large"\` to its default, \`"small"\`. To keep the value, pass it again or use \`--previous-parameters\`.
> - **MORE ACCESS** in \`Shop\`: Permissions broaden, in 2 rows of the tables.

To keep what was only renamed: \`cdkplane deploy Shop --moves Shop/Orders=Shop/Sales\`

#### \`Shop\`: 1 to create, 1 to update, 1 to replace, 1 to delete

**IAM statement changes**

|  | Effect | Action | Resource | Principal | Notes |
| --- | --- | --- | --- | --- | --- |
| + | \`Allow\` | \`iam:*\`<br>\`sts:AssumeRole\` | \`*\` | \`AWS:\${Worker/ServiceRole}\` | **ADMIN ACCESS** |
| - | \`Allow\` | \`dynamodb:GetItem\`<br>\`dynamodb:PutItem\` | \`arn:aws:dynamodb:us-east-1:123456789012:table/Shop-OrdersA9B6-3f9a1c07b2d4\` | \`AWS:\${Worker/ServiceRole}\` | Condition: \`{"Bool":{"aws:SecureTransport":"true"}}\` |

**Security group changes**

|  | Group | Direction | Protocol | Peer | Notes |
| --- | --- | --- | --- | --- | --- |
| + | \`\${Web}\` | \`in\` | \`TCP 22\` | \`0.0.0.0/0\` | **PUBLIC ACCESS** |

<details><summary>Changes</summary>

\`\`\`diff
+ [+] Sales (AWS::DynamoDB::Table, Sales5F2C)
! [~] Worker/Policy (AWS::IAM::Policy, WorkerPolicy7E3A)
      PolicyDocument.Statement.2:
+       {
+         "Action": ["iam:*","sts:AssumeRole"]
+         "Effect": "Allow"
+         "Resource": "*"
+       }
! [-/+] Jobs (AWS::SQS::Queue)
!     !! DELETED FIRST: it is deleted before its replacement is created.
      FifoQueue: false -> true (forces replacement)
- [-] Orders (AWS::DynamoDB::Table, OrdersA9B6)
!     !! DATA LOSS: it is deleted with its data.
      Was it renamed to Sales? To keep it, deploy with --moves Shop/Orders=Shop/Sales
\`\`\`

</details>

#### Plan \`ID\`

- Message: \`Rename the table\`
- Expires: \`2026-08-20T05:15:30.123Z\`

To apply it: \`cdkplane deploy --plan ID\`"
`);
});

test('whatever users write stays text, and in its own cell', () => {
  const pieces = [
    '|',
    '\\',
    '`',
    '```',
    '<img>',
    '</details>',
    '@octocat',
    '#12',
    '[a](b)',
    'www.a.example',
    ':smile:',
  ];
  const text = fc.string({
    unit: fc.constantFrom(...pieces, '&amp;', '$', '~', '_', ' ', '\n', '\r', '\x1b', '(', ')'),
  });
  fc.assert(
    fc.property(text, (said) => {
      const plan = planOf('ID', [stackSaying(said)], { caller: said, message: said, options: { retain: [said] } });
      const markdown = render(plan.stacks, plan);
      const ours = /^#+ |^> (\[!WARNING\])?|<br>|^<details><summary>Changes<\/summary>$|^<\/details>$/gm;
      const rest = outsideCode(markdown).replace(ours, '');
      expect(rest).not.toMatch(/[`\\<>@#[\]&$~_]|www|smile/);
      expect(markdown).not.toMatch(/[^\P{Cc}\n]/u);
      const rows = markdown.split('\n').filter((line) => line.startsWith('| + '));
      expect(rows.map((row) => row.replace(/\\./g, '').split('|').length - 2)).toEqual([6, 3]);
    }),
    { seed: 17, numRuns: 150 },
  );
});

describe('a comment that would be too long', () => {
  const edit = { path: 'Items', after: times(50, (index) => `item ${index} of a long list`) };
  const loss = (index) => change(`Table${index}`, 'AWS::DynamoDB::Table', 'DELETE', { losesData: true });

  test('first loses values, and keeps every resource and risk', () => {
    const updates = times(300, (index) => change(`Setting${index}`, 'T', 'UPDATE', { properties: [edit] }));
    const markdown = render([{ ...RISKY, changes: [...updates, ...RISKY.changes] }]);
    expect(markdown.length).toBeLessThan(GITHUB_LIMIT);
    expect(markdown.split('\n\n')[1]).toContain('**DATA LOSS**');
    expect(markdown.match(/^> - /gm)).toHaveLength(6);
    expect(markdown.match(/\[~\] Setting/g)).toHaveLength(300);
    expect(markdown).toMatch(/shortened to fit.*`iam:\*`.*more lines not shown/s);
  });

  test('counts by kind the risks that do not fit, and still says how to apply the plan', () => {
    const securityChanges = [statement({ actions: ['*'], resources: ['*'] })];
    const stacks = times(100, (index) =>
      stackPlan({ stackName: `S${index}`, changes: times(10, loss), securityChanges }),
    );
    const markdown = render(stacks, planOf('ID', stacks));
    expect(markdown.length).toBeLessThan(GITHUB_LIMIT);
    const listed = markdown.match(/^> - \*\*DATA LOSS/gm).length;
    expect(markdown).toContain(`more risks not shown: ${1_000 - listed} DATA LOSS, 100 ADMIN ACCESS`);
    expect(markdown).toMatch(/`cdkplane deploy --plan ID`$/);
  });

  test('cuts one huge text, and says so', () => {
    const markdown = render([stackPlan({ refusals: [{ code: 'X', message: '€'.repeat(100_000) }] })]);
    expect(markdown).toMatch(/REFUSED.*and 99003 more characters/);
    expect(markdown).not.toContain('shortened to fit');
  });
});

test('a call stays whole in its code, so that it can be copied', () => {
  expect(sentence("call overrideLogicalId('Orders') (on AWS::S3::Bucket).")).toBe(
    "call `overrideLogicalId('Orders')` (on `AWS::S3::Bucket`).",
  );
});
