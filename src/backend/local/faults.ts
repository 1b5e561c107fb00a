import { BackendError, codeOf, DraglineError, messageOf } from '../../errors.ts';

const GO_ON = 'then run the command again. What was stored before is kept.';
const ELSEWHERE = 'choose another folder with --state.';

const EXPLANATIONS: [codes: RegExp, explain: (folder: string) => string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL)/, (folder) => `The disk that holds ${folder} is full. Free some space, ${GO_ON}`],
  [
    /^(EFBIG|EIO|SQLITE_IOERR)/,
    (folder) => `The disk that holds ${folder} is full or failing. Check it and free some space, ${GO_ON}`,
  ],
  [
    /^(EACCES|EPERM|EROFS|SQLITE_READONLY|SQLITE_PERM)/,
    (folder) => `The state folder ${folder} cannot be written to. Change its permissions, or ${ELSEWHERE}`,
  ],
  [
    /^(EEXIST|ENOTDIR)/,
    (folder) => `The state folder ${folder} cannot be used: a file is where a folder must be. Move it, or ${ELSEWHERE}`,
  ],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    (folder) =>
      `The database in ${folder} is damaged. Restore the folder from a backup, move it away to start afresh, or ${ELSEWHERE}`,
  ],
  [
    /^SQLITE_(BUSY|LOCKED|PROTOCOL)/,
    (folder) => `The database in ${folder} stays locked by another program. End or unpause that program, ${GO_ON}`,
  ],
  [/^E[MN]FILE/, (folder) => `Too many files are open to use ${folder}. Raise the limit with ulimit -n, ${GO_ON}`],
];

/** Turns a failure of the disk or the database into an error with its cause and the next step. */
export function explainFault(error: unknown, folder: string): DraglineError {
  if (error instanceof DraglineError) return error;
  const explain = EXPLANATIONS.find(([codes]) => codes.test(codeOf(error) ?? ''))?.[1];
  const message =
    explain?.(folder) ??
    `The state folder ${folder} cannot be used. Check that it and its files can be read and written, or ${ELSEWHERE}`;
  return new BackendError(`${message} (${messageOf(error)})`, { cause: error });
}
