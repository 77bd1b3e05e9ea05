import { stringsOf } from '../../../core/json';
import { openDecrypter } from '../../../secrets/encryption';
import { maskSecrets } from '../../../secrets/masking';
import { encryptedToken, replaceEncrypted } from '../../../secrets/tokens';
import { readNotedState } from '../../../store/export/progress';
import { type ExportTask, readPlan } from './export-run';

/** A service or a custom resource may repeat a NoEcho value in its error, and the history keeps that error. */
export async function withoutSecrets(task: ExportTask, message: string): Promise<string> {
  const { backend, cursor } = task;
  if (cursor.phase !== 'transfer' && cursor.phase !== 'restore-policies') return message;
  const progress = (await readNotedState(backend, cursor.job.stackName))?.document.exporting;
  const plan = progress && (await readPlan(task, progress));
  const documents = plan ? [...plan.steps, plan.last].map(({ parameters }) => parameters) : [];
  const decrypt = await openDecrypter({ region: backend.homeRegion, documents });
  const secrets = new Map<string, string>();
  for (const text of stringsOf(documents)) {
    replaceEncrypted(text, (encrypted) => {
      const token = encryptedToken(encrypted);
      secrets.set(decrypt(token), token);
      return token;
    });
  }
  return maskSecrets(message, secrets);
}
