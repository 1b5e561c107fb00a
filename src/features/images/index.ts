// Stored images and their uses, as others read and decode them.
export { decodeImage, encodeJpeg, ImageError, type Pixels, type Size } from './decode.ts';
export { addUse, countPage, roleOfFile, type PageCounts, type UseSummary } from './file-roles.ts';
export { isLargeEnough, type ImageFilters } from './filters.ts';
export { isRaster, SIGNATURE_BYTES } from './formats/signatures.ts';
export { decodeFrame, decodeFrames, type Frame } from './frames.ts';
export { decodeInline } from './inline.ts';
export { isPdf } from './links/bytes.ts';
export { PACKS_FOLDER } from './packs/places.ts';
export { inPackOrder, placeReader, putImage, readPacked, withPacks } from './packs/reading.ts';
export {
  imageFrom,
  READ_FRAME,
  READ_STYLESHEET,
  useFrom,
  type ImageRecord,
  type PackPlace,
  type Rights,
  type StoredImage,
  type StoredUse,
  type UseRecord,
} from './records.ts';
export { waitingFolderOf, waitingKeyOf } from './unmatched.ts';
export { framesElsewhere } from './wanted.ts';
