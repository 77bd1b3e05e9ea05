import { operations, writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

const budget = readingsOf('AWS::Budgets::Budget', 'team');
const Notification = { ComparisonOperator: 'GREATER_THAN', NotificationType: 'ACTUAL', Threshold: 80 };
const Subscribers = [{ Address: 'team@example.com', SubscriptionType: 'EMAIL' }];
const kind = { BudgetType: 'COST', TimeUnit: 'MONTHLY' };
const declared = {
  Budget: {
    ...kind,
    BudgetLimit: { Amount: '100', Unit: 'USD' },
    CostFilters: { Service: 'AWS Lambda' },
    TimePeriod: { Start: '1700000000', End: '2087-06-15' },
  },
  NotificationsWithSubscribers: [{ Notification: { ...Notification, ThresholdType: 'PERCENTAGE' }, Subscribers }],
};
const live = (Amount: string, subscribers = Subscribers) => ({
  DescribeBudget: {
    Budget: {
      ...kind,
      BudgetLimit: { Amount, Unit: 'USD' },
      CostFilters: { Service: ['AWS Lambda'] },
      TimePeriod: { Start: new Date(1_700_000_000_000), End: new Date('2087-06-15T00:00:00Z') },
    },
  },
  DescribeNotificationsForBudget: { Notifications: [{ ...Notification, NotificationState: 'OK' }] },
  DescribeSubscribersForNotification: { Subscribers: subscribers },
});

test('amounts, dates, filters and the default threshold type are no drift', async () => {
  expect(await budget.differences(declared, live('100.0'))).toEqual({});
  expect(await budget.differences(declared, live('150.0'))).toEqual({ 'Budget.BudgetLimit.Amount': '150.0' });
});

test('a notification whose subscriber was changed is made again', async () => {
  const outcome = await budget.revert(declared, live('100.0', [{ ...Subscribers[0], Address: 'other@example.com' }]));
  expect(operations(outcome)).toEqual(['DeleteNotification', 'CreateNotification']);
  expect(writes(outcome)[1].Subscribers).toEqual(Subscribers);
});
