import { withPaths } from '../../../functions/events/paths';
import { resourceEvent } from '../../support/events';

const events = [
  ['Shop', 'Jobs4F2A91C7', 'Shop/Jobs/Resource'],
  ['Shop~Search0A1B2C3D', 'Index4F2A91C7', 'Shop/Search/Index/Resource'],
  ['Shop~Archive0A1B2C3D', 'Index4F2A91C7', 'Shop/Archive/Index/Resource'],
  ['Shop', 'Old4F2A91C7', undefined],
].map(([stackName, logicalId, constructPath]) => resourceEvent(0, 'STARTED', logicalId, { stackName, constructPath }));

test.each([
  ['Jobs4F2A91C7 (AWS::SQS::Queue) could not be created', 'Shop/Jobs (AWS::SQS::Queue) could not be created'],
  ['Not undone: Search0A1B2C3D/Index4F2A91C7, Jobs4F2A91C7.', 'Not undone: Shop/Search/Index, Shop/Jobs.'],
])('"%s" names constructs', (message, expected) => {
  expect(withPaths(message, events)).toBe(expected);
});

test.each(['Shop-Jobs4F2A91C7-x1', 'arn:aws:sqs:us-east-1:1:Jobs4F2A91C7', 'Index4F2A91C7', 'Old4F2A91C7'])(
  '"%s" stays as it is',
  (message) => expect(withPaths(message, events)).toBe(message),
);
