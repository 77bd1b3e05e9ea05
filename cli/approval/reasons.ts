import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { clean } from '../../functions/events/render';
import type { ParameterReset } from '../../functions/protocol/change-set';
import type { ApprovalLevel } from '../../functions/protocol/input';
import { progress } from '../shared/output';
import { inCliWords } from '../wording/translate';

/** A stack of a plan, of a dry run or of a run that has ended. */
interface RiskyStack extends StackLocation {
  broadensPermissions?: boolean;
  losesData?: string[];
  parameterResets?: ParameterReset[];
}

interface Reason {
  level: ApprovalLevel;
  /** One line, which starts with the stack's name. */
  text: string;
}

/** Why someone should look at these changes, each with the level that stops for it. */
export function reasonsIn(stacks: readonly RiskyStack[]): Reason[] {
  return stacks.flatMap(({ broadensPermissions, losesData = [], parameterResets = [], ...stack }) => {
    const stackName = qualifiedName(stack);
    const reason = (level: ApprovalLevel, text: string): Reason => ({ level, text: clean(`${stackName}: ${text}`) });
    return [
      ...(broadensPermissions ? [reason('broadening', 'this deploy broadens permissions')] : []),
      ...(losesData.length > 0
        ? [reason('destructive', inCliWords(`this deploy loses the data of ${losesData.join(', ')}`))]
        : []),
      ...parameterResets.map(({ name }) =>
        reason('parameter-reset', `this deploy returns the parameter ${name} to its default`),
      ),
    ];
  });
}

/** Says what a terminal would have been asked about. */
export function warnOf(reasons: readonly string[]): void {
  for (const reason of reasons) progress(`Warning: ${reason}. Nobody was asked; see --require-approval.`);
}
