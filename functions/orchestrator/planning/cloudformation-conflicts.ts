export { checkNotExportedByCloudFormation } from './first-deploy';
