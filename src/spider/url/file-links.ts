const FILE_TYPES = new Set(
  [
    'apng avif bmp gif heic ico jpeg jpg png psd svg tif tiff webp',
    '7z bz2 gz rar tar tgz xz zip zst',
    'apk deb dmg exe iso jar msi rpm whl',
    'aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg ogg ogv opus wav webm wma wmv',
    'doc docx epub odp ods odt pdf ppt pptx xls xlsx',
    'eot otf ttf woff woff2',
  ].flatMap((types) => types.split(' ')),
);

const MAY_BE_FILE = new RegExp(String.raw`\.(?:${[...FILE_TYPES].join('|')})(?:$|[?#])`, 'i');

/** Wikis, code hosts and galleries name a page after the file that it shows. */
const PAGE_ABOUT_A_FILE =
  /:|%3a|\.(php|aspx?|jsp|cgi)\/|\/(wiki|blob|blame|tree|src|commits?|view|viewer|preview|show|details?|tags?|topics?|search|packages?)\//i;
/** Any other query may ask for a page. */
const VERSION_OR_SIZE = /^(\?\d+|([?&](v|ver|version|t|w|h|width|height)=[\w.-]*)*)$/;

/** Whether a URL is plainly that of an image, an archive or the like. In doubt it is not, so that no page is missed. */
export function isPlainlyAFile(url: string): boolean {
  if (!MAY_BE_FILE.test(url)) return false;
  const [, path = '', query = ''] = /^[a-z]+:\/\/[^/]*([^?#]*)(.*)$/.exec(url) ?? [];
  const ending = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  return FILE_TYPES.has(ending) && !PAGE_ABOUT_A_FILE.test(path) && VERSION_OR_SIZE.test(query);
}
