/** Opens a file that is dropped anywhere on the panel, unless something under it takes the drop first. */
export function acceptDroppedRecordings(importRecording: (file: File) => Promise<void>): void {
  const mark = (isOver: boolean): boolean => document.body.classList.toggle('dropping', isOver);
  const isOurs = (event: DragEvent): boolean =>
    !event.defaultPrevented && event.dataTransfer?.types.includes('Files') === true;

  addEventListener('dragover', () => mark(false), { capture: true });
  addEventListener('dragleave', () => mark(false), { capture: true });
  addEventListener('drop', () => mark(false), { capture: true });
  addEventListener('dragover', (event) => mark(isOurs(event)) && event.preventDefault());
  addEventListener('drop', (event) => {
    const file = isOurs(event) ? event.dataTransfer?.files[0] : undefined;
    if (!file) return;
    event.preventDefault();
    void importRecording(file);
  });
}
