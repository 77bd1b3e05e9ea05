import { qualifiedName } from '../../functions/core/environment';
import { revertCommand, reviewDrift } from '../../functions/review/drift';
import { prose } from '../../functions/review/text';
import type { StackDrift } from '../../functions/store/drift/result';
import { changeLines, type Screen } from '../diff/terminal';
import { hanging } from '../diff/wrap';

const COLORS = { DRIFTED: 'red', IN_SYNC: 'green', PARTLY_CHECKED: 'yellow', NOT_CHECKED: 'yellow' } as const;

function stackLines(stack: StackDrift, screen: Screen): string[] {
  const { colors, width } = screen;
  const { headline, drifted, unchecked } = reviewDrift(stack, stack.stackName);
  return [
    `${colors.bold(prose(qualifiedName(stack)))}: ${colors[COLORS[stack.status]](headline)}`,
    ...drifted.flatMap((resource) => changeLines(resource, screen)),
    ...unchecked.flatMap(({ reason, titles }) => [
      ...titles.flatMap((title) => hanging('  ? ', '        ', title, width)),
      ...hanging('      ', '      ', reason, width).map(colors.dim),
    ]),
  ];
}

export function driftLines(stacks: readonly StackDrift[], screen: Screen): string[] {
  if (stacks.length === 0) return ['No stack is deployed.'];
  const blocks = stacks.map((stack) => stackLines(stack, screen));
  // A stack of one line stays close to its neighbours.
  return blocks.flatMap((block, index) => {
    const before = blocks[index - 1];
    return before && before.length + block.length > 2 ? ['', ...block] : block;
  });
}

/** `flags` are those that chose the control plane and the app. */
export function nextSteps(drifted: readonly StackDrift[], flags: string): string[] {
  return [
    '',
    'Each difference goes from the deployed value to the live one. To keep a change, make it in the app and deploy.',
    `To see what putting the resources back would do: ${revertCommand('diff', drifted)}${flags}`,
    `To put them back: ${revertCommand('deploy', drifted)}${flags}`,
  ];
}
