// The roles of pictures. The console's pages use this too.

export const IMAGE_ROLES = ['content', 'logo', 'icon', 'avatar', 'badge', 'pixel', 'decoration'] as const;

/** All but `content` are furniture. `decoration` is the rest of it, such as backgrounds and the pictures in menus. */
export type ImageRole = (typeof IMAGE_ROLES)[number];
