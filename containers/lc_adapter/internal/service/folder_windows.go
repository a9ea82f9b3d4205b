package service

import (
	"errors"
	"fmt"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Administrators own the folder, and only they and SYSTEM may enter.
const folderAccess = "O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"

func (windowsServices) Folder(name string) (string, error) {
	dir, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	if err != nil {
		return "", fmt.Errorf("find ProgramData: %w", err)
	}
	for _, part := range []string{"lc_adapter", name} {
		dir = filepath.Join(dir, part)
		if err := makePrivate(dir); err != nil {
			return "", explain("prepare "+dir, err)
		}
	}
	return dir, nil
}

// makePrivate creates a folder that is closed to users. Any of them may create
// one in ProgramData, and a service must not write where they have left links.
func makePrivate(dir string) error {
	access, err := windows.SecurityDescriptorFromString(folderAccess)
	if err != nil {
		return err
	}
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	attributes := &windows.SecurityAttributes{SecurityDescriptor: access}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	if err := windows.CreateDirectory(path, attributes); !errors.Is(err, windows.ERROR_ALREADY_EXISTS) {
		return err
	}
	found, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := found.Owner()
	if err != nil {
		return err
	}
	if !isAdministratorsOrSystem(owner) {
		return errors.New("it belongs to neither Administrators nor SYSTEM: move it away")
	}
	return nil
}

func isAdministratorsOrSystem(owner *windows.SID) bool {
	if owner == nil {
		return false
	}
	return owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) || owner.IsWellKnown(windows.WinLocalSystemSid)
}
