/** Stands in for the editor's reading of text. */
export const textCodec = () => ({ decode: async (bytes) => new TextDecoder().decode(bytes) });
