// The command that writes out a crawl's images and other downloads.
import { InvalidArgumentError, type Command } from 'commander';
import { IMAGE_ROLES, type ImageRole } from '../../../../spider/html/images/role-names.ts';
import { addCommand, CRAWL_ARGUMENT, wholeNumberFrom } from '../../options.ts';

export function defineImageCommands(program: Command): void {
  addCommand(program, 'pictures', 'Write a crawl’s pictures and other downloads, with a manifest.', 'site -o pictures/')
    .argument('<crawl>', CRAWL_ARGUMENT)
    .option(
      '-o, --output <place>',
      'a folder, a .tar for WebDataset, or for the manifest alone a .jsonl, .csv or -',
      '-',
    )
    .option(
      '--resize <pixels>',
      'write JPEGs that are no larger than this on their longer side',
      wholeNumberFrom(1, 10_000),
    )
    .option(
      '--role <roles>',
      `all, or some of ${IMAGE_ROLES.join(', ')} (default: content, for the files of a crawl with downloadImages)`,
      readRoles,
    )
    .option('--min-width <pixels>', 'only pictures that are at least this wide', wholeNumberFrom(0, 1_000_000))
    .option('--min-height <pixels>', 'only pictures that are at least this high', wholeNumberFrom(0, 1_000_000))
    .option('--captioned', 'only pictures with a caption or an alt text that says something')
    .option('--distinct', 'of pictures that look alike, keep only the largest, with the best of their captions')
    .option('--shard-size <count>', 'split the .tar into shards of this many pictures', wholeNumberFrom(1, 10_000_000))
    .option('--force', 'replace an earlier export although the crawl is not sound')
    .action(async (crawl, options) => (await import('./pictures.ts')).images(crawl, options));
}

function readRoles(text: string, earlier: readonly ImageRole[] = []): ImageRole[] {
  const roles = text
    .toLowerCase()
    .split(',')
    .flatMap((name) => {
      const named = IMAGE_ROLES.filter((role) => name.trim() === role || name.trim() === 'all');
      if (named.length > 0) return named;
      throw new InvalidArgumentError(`Give all, or some of ${IMAGE_ROLES.join(', ')}, with commas between them.`);
    });
  return [...earlier, ...roles];
}
