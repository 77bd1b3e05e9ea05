// `npm run test:aws`. See docs/internals/testing.md.
import { runCommand } from './command';
import { testAws } from './test-aws';

runCommand((stop) => testAws(process.argv.slice(2), stop));
