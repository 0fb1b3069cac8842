package org.apache.hadoop.io;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;

/**
 * Stands in for Hadoop's class in a Kerberized NodeManager. The real one checks who owns a log
 * through libhadoop, which Hadoop's jars do not hold. In the sandbox one account owns every file.
 */
public final class SecureIOUtils {
  private SecureIOUtils() {}

  public static FileInputStream openForRead(File file, String owner, String group) throws IOException {
    return new FileInputStream(file);
  }

  public static RandomAccessFile openForRandomRead(File file, String mode, String owner, String group)
      throws IOException {
    return new RandomAccessFile(file, mode);
  }
}
