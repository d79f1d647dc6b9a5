/** A small shop on Spring Boot, to be measured. Its catalogue is in PostgreSQL, behind a Hikari connection pool. */
@NullMarked
package shop;

import org.jspecify.annotations.NullMarked;
