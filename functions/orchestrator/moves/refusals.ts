import { fullAddress } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import { asOption, type Move, rootAt } from './address';

// Why a run may not go on with a move, or without one.

const cannot = ({ from, to }: Move, reason: string, code: Refusal['code'] = 'INVALID_INPUT'): Refusal => ({
  code,
  message: `${fullAddress(from)} cannot move to ${fullAddress(to)}${reason}`,
});

const reversed = ({ from, to }: Move): string => asOption({ from: to, to: from });

export const notDeclared = (move: Move, type: string): Refusal =>
  cannot(move, `, because the template declares no ${type} there. Check the address, and any condition on it.`);

export const occupied = (move: Move): Refusal =>
  cannot(move, ', which has a resource already. Move that one too, or remove it in an earlier deploy.');

export const masked = (move: Move): Refusal =>
  cannot(move, ', because its record holds a mask for a NoEcho value. Deploy the stack once as it is.', 'VALUE_MASKED');

export const hasPendingDeletes = (move: Move): Refusal =>
  cannot(move, ` while an earlier resource of either address awaits its delete. Deploy without the move first.`);

export const promisedElsewhere = (move: Move, other: Move): Refusal =>
  cannot(
    move,
    `, because it is on its way to ${fullAddress(other.to)}. Finish that move first, with ${asOption(other)}.`,
  );

export const hasJournal = (move: Move, stackName: string): Refusal =>
  cannot(
    move,
    ` while ${stackName} has a failed deploy that was not rolled back. Run \`cdkplane rollback ${stackName}\` first, ` +
      'or finish that deploy.',
    'MOVE_BLOCKED',
  );

export const inCloudFormation = (move: Move): Refusal =>
  cannot(
    move,
    ` while CloudFormation may have it too. Finish the take-over or the export of ${rootAt(move.from)} first.`,
    'STACK_IN_CLOUDFORMATION',
  );

export const isBusy = (move: Move, stackName: string): Refusal => ({
  code: 'STACK_LOCKED',
  message:
    `The move of ${fullAddress(move.from)} to ${fullAddress(move.to)} cannot go on while another run has ${stackName}. ` +
    'Run the command again once that has ended.',
});

const blocked = (message: string): Refusal => ({ code: 'MOVE_BLOCKED', message });

export const stillDeclared = (move: Move): Refusal =>
  blocked(
    `${fullAddress(move.from)} has moved to ${fullAddress(move.to)}, and this template still declares it. ` +
      `Remove it from the template, or deploy both stacks with ${reversed(move)} to move it back.`,
  );

export const onItsWay = (move: Move): string =>
  `${fullAddress(move.from)} is on its way to ${fullAddress(move.to)}, so ${rootAt(move.from)} does not delete it. ` +
  `Deploy both stacks with ${asOption(move)} to finish the move, or deploy ${rootAt(move.from)} with a template ` +
  'that declares it to call the move off.';

export const notYetReceived = (move: Move): Refusal => blocked(onItsWay(move));

export const wouldBeLost = (move: Move, when: string): Refusal =>
  blocked(
    `${fullAddress(move.to)} came from ${fullAddress(move.from)} ${when}, and would now be deleted. ` +
      `To move it back, deploy both stacks with ${reversed(move)}. To leave it in AWS, pass --retain ${fullAddress(move.to)}.`,
  );
