export { prepareTakeOverRun } from '../planning/prepare-take-over';
