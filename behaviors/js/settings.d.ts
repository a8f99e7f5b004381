/** Written ahead of the scripts by set.go. */
declare const settings: {
  repeats: number; scroll: boolean; flash: boolean; custom: Custom[] | null; labels: Record<string, string>;
  media: { none: boolean; maxBytes: number; liveSeconds: number };
};
