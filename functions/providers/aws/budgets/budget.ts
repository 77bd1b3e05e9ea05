import {
  BudgetsClient,
  CreateBudgetCommand,
  CreateNotificationCommand,
  DeleteBudgetCommand,
  DeleteNotificationCommand,
  DescribeBudgetCommand,
  ListTagsForResourceCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateBudgetCommand,
} from '@aws-sdk/client-budgets';
import { unlessMissing } from '../../../core/aws-errors';
import type { Environment } from '../../../core/environment';
import { fieldsOf } from '../../../resource-types/claims/reading';
import { difference } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { named, returned } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { callEach } from '../../kit/settings';
import { syncTags } from '../../kit/tags';
import { properties } from './budget-properties';
import { liveBudget, liveNotifications } from './live-budget';

const budgetArn = ({ partition, account }: Environment, name: string): string =>
  `arn:${partition}:budgets::${account}:budget/${name}`;

export const budget = defineProvider({
  type: 'AWS::Budgets::Budget',
  client: BudgetsClient,
  properties,
  neverCloudControl: true,
  replacedOn: ['Budget.BudgetName'],
  changesInPlace: ['NotificationsWithSubscribers'],
  describe({ physicalId: BudgetName, properties: { Budget } }, { send, environment }) {
    const ShowFilterExpression = Budget?.FilterExpression && true;
    return send(new DescribeBudgetCommand({ AccountId: environment.account, BudgetName, ShowFilterExpression }));
  },
  attributes: ({ physicalId }) => ({ Id: physicalId }),

  async toProperties({ Budget }, { physicalId, declared }, context) {
    const tags = new ListTagsForResourceCommand({ ResourceARN: budgetArn(context.environment, physicalId) });
    return {
      Budget: liveBudget(returned(Budget, 'Budget'), fieldsOf(declared.Budget)),
      NotificationsWithSubscribers:
        declared.NotificationsWithSubscribers && (await liveNotifications(context, physicalId)),
      ResourceTags: declared.ResourceTags && (await context.send(tags)).ResourceTags,
    };
  },

  create({ Budget, ...rest }, context) {
    const AccountId = context.environment.account;
    const BudgetName = named(Budget.BudgetName ?? context.generatedName, 'Budget.BudgetName');
    const command = new CreateBudgetCommand({ ...rest, AccountId, Budget: { ...Budget, BudgetName } });
    return context.createNamed(BudgetName, () => context.send(command));
  },

  async update({ physicalId: BudgetName, properties: before }, after, context) {
    const AccountId = context.environment.account;
    // The budgets are compared as text because they hold dates.
    if (JSON.stringify(before.Budget) !== JSON.stringify(after.Budget)) {
      // The new budget replaces the old one whole, which resets what was removed.
      const NewBudget = { ...after.Budget, BudgetName };
      await context.call('budget', () => context.send(new UpdateBudgetCommand({ AccountId, NewBudget })));
    }
    // A notification has no id, so one that changes in any way is deleted and created again.
    const { added, removed } = difference(before.NotificationsWithSubscribers, after.NotificationsWithSubscribers);
    await callEach(context, 'remove', removed, ({ Notification }) =>
      unlessMissing(context.send(new DeleteNotificationCommand({ AccountId, BudgetName, Notification }))),
    );
    await callEach(context, 'add', added, (notification) => {
      const command = new CreateNotificationCommand({ AccountId, BudgetName, ...notification });
      return ignoreError(/^DuplicateRecordException/, context.send(command));
    });
    const ResourceARN = budgetArn(context.environment, BudgetName);
    await syncTags(context, before.ResourceTags, after.ResourceTags, {
      set: (ResourceTags) => context.send(new TagResourceCommand({ ResourceARN, ResourceTags })),
      remove: (ResourceTagKeys) => context.send(new UntagResourceCommand({ ResourceARN, ResourceTagKeys })),
    });
  },

  deleteIfExists: ({ physicalId: BudgetName }, { send, environment }) =>
    send(new DeleteBudgetCommand({ AccountId: environment.account, BudgetName })),
});
