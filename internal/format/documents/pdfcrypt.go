package documents

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"slices"
)

// A pdfSecurity holds the entries of the standard security handler (ISO 32000-2, 7.6.4).
// Many published files are encrypted with an empty password, so that viewers open them without asking.
type pdfSecurity struct {
	revision, keyBits    int
	permissions          int64
	owner, user, userKey string // O, U and UE
	aes, clearMetadata   bool
}

const (
	passwordPadding = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08" +
		"\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"
	firstAES256Revision = 5
)

// fileKey returns nil if the file needs a password.
func (s pdfSecurity) fileKey(fileID string) []byte {
	if s.revision >= firstAES256Revision {
		return s.aes256Key()
	}
	if len(s.owner) < 32 || len(s.user) < md5.Size {
		return nil
	}
	size := md5.Size
	if s.revision < 4 {
		size = min(max(s.keyBits/8, 5), md5.Size)
	}
	input := binary.LittleEndian.AppendUint32([]byte(passwordPadding+s.owner[:32]), uint32(s.permissions))
	input = append(input, fileID...)
	if s.revision == 4 && s.clearMetadata {
		input = append(input, "\xff\xff\xff\xff"...)
	}
	sum := md5.Sum(input)
	if s.revision >= 3 {
		for range 50 {
			sum = md5.Sum(sum[:size])
		}
	}
	if string(s.userEntry(sum[:size], fileID)[:md5.Size]) != s.user[:md5.Size] {
		return nil
	}
	return sum[:size]
}

// userEntry returns what U starts with if key is the right one.
func (s pdfSecurity) userEntry(key []byte, fileID string) []byte {
	if s.revision < 3 {
		return applyRC4(key, []byte(passwordPadding))
	}
	sum := md5.Sum([]byte(passwordPadding + fileID))
	entry := sum[:]
	for round := range byte(20) {
		roundKey := slices.Clone(key)
		for i := range roundKey {
			roundKey[i] ^= round
		}
		entry = applyRC4(roundKey, entry)
	}
	return entry
}

func (s pdfSecurity) aes256Key() []byte {
	if len(s.user) < 48 || len(s.userKey) < 32 {
		return nil
	}
	hash, validationSalt, keySalt := s.user[:32], s.user[32:40], s.user[40:48]
	if string(s.hashOfSalt(validationSalt)) != hash {
		return nil
	}
	return decryptCBC(s.hashOfSalt(keySalt), make([]byte, aes.BlockSize), []byte(s.userKey[:32]))
}

// hashOfSalt is the standard's algorithm 2.B, for the empty password.
func (s pdfSecurity) hashOfSalt(salt string) []byte {
	first := sha256.Sum256([]byte(salt))
	sum := first[:]
	if s.revision == firstAES256Revision {
		return sum
	}
	for round := 1; ; round++ {
		block, _ := aes.NewCipher(sum[:16]) // the size is valid
		data := bytes.Repeat(sum, 64)
		cipher.NewCBCEncrypter(block, sum[16:32]).CryptBlocks(data, data)
		choice := 0
		for _, b := range data[:16] {
			choice += int(b)
		}
		next := sha256.New()
		switch choice % 3 {
		case 1:
			next = sha512.New384()
		case 2:
			next = sha512.New()
		}
		next.Write(data)
		sum = next.Sum(nil)
		if round >= 64 && int(data[len(data)-1]) <= round-32 {
			return sum[:32]
		}
	}
}

// decrypt returns the content of a string or a stream.
func (s pdfSecurity) decrypt(key []byte, value pdfValue) []byte {
	if s.revision < firstAES256Revision {
		key = s.objectKey(key, value.owner)
	}
	data := []byte(value.text)
	if !s.aes {
		return applyRC4(key, data)
	}
	data = data[:len(data)-len(data)%aes.BlockSize] // a stream has a line end after it
	if len(data) < 2*aes.BlockSize {
		return nil
	}
	plain := decryptCBC(key, data[:aes.BlockSize], data[aes.BlockSize:])
	if len(plain) == 0 {
		return nil
	}
	return plain[:len(plain)-min(int(plain[len(plain)-1]), aes.BlockSize)]
}

func (s pdfSecurity) objectKey(fileKey []byte, id objectID) []byte {
	input := append(slices.Clone(fileKey), byte(id.number), byte(id.number>>8), byte(id.number>>16))
	input = binary.LittleEndian.AppendUint16(input, uint16(id.generation))
	if s.aes {
		input = append(input, "sAlT"...)
	}
	sum := md5.Sum(input)
	return sum[:min(len(fileKey)+5, md5.Size)]
}

// applyRC4 changes data in place.
func applyRC4(key, data []byte) []byte {
	stream, _ := rc4.NewCipher(key) // every key here has 5 to 32 bytes
	stream.XORKeyStream(data, data)
	return data
}

// decryptCBC changes whole blocks in place. It returns nil if the key has a wrong size.
func decryptCBC(key, iv, data []byte) []byte {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	return data
}
