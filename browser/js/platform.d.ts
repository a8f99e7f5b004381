// What Chrome has and TypeScript's DOM library lacks, as far as the page scripts use it.

interface Navigation extends EventTarget {
  readonly currentEntry: NavigationHistoryEntry | null;
  entries(): NavigationHistoryEntry[];
}

declare const navigation: Navigation;
