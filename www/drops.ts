// Files that are dragged onto the page.

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;

/** A file that misses its target would replace the page, with all that is on it. */
export function ignoreStrayDrops(): void {
  for (const type of ['dragover', 'drop'] as const) {
    addEventListener(type, (event) => hasFiles(event) && event.preventDefault());
  }
}

export function onDrop(target: HTMLElement, take: (files: File[]) => void): void {
  target.ondragover = (event) => void target.classList.toggle('dropping', hasFiles(event));
  target.ondragleave = () => target.classList.remove('dropping');
  target.ondrop = (event) => {
    target.classList.remove('dropping');
    if (hasFiles(event)) take([...(event.dataTransfer?.files ?? [])]);
  };
}

/** Empties the picker afterwards, so that the same file can be picked again. */
export function onPick(picker: HTMLInputElement, take: (files: File[]) => void): void {
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = '';
  };
}
