/** What CONFIG SET can change about replication. The defaults are Redis's. */
export class Tuning {
  /** How long the backlog outlives the last replica. 0 is for ever. */
  backlogSeconds = 3600;
  pingSeconds = 10;
  timeoutSeconds = 60;
  /** What REPLICAOF gives to AUTH. Empty is none. */
  username = "";
  password = "";
}
