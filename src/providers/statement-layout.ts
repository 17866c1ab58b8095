/** How one kind of statement file is laid out. It is plain data, so a user can write one in the configuration. */
export interface StatementLayout {
  name: string;
}
